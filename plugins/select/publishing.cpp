// The thread that spools the plan.
#include "plugins/select/publishing.hpp"

#include "select/live/plan_store.hpp"

namespace fathom::planner {
namespace {

// fathomd reads and writes each plan whole, so a long one is published less often.
constexpr std::int64_t jobs_for_each_second = 8000;

} // namespace

void Publishing::publish(live::Plan plan) {
    const auto setup = shared_.setup.load();
    plan.slurm_release = slurm::release();
    plan.private_jobs = setup->slurm.private_jobs;
    if (setup->slurm.private_usage) {
        for (live::PlannedJob& job : plan.jobs) {
            job.share_used.reset();
        }
    }
    if (setup->slurm.private_machine) {
        plan.resources.clear();
    }
    complaint_.unless(live::spool_plan(setup->settings, plan));
}

void Publishing::step() {
    const auto plan = shared_.plan.load();
    const auto outlook = shared_.outlook.load();
    const std::uint64_t captions = shared_.captions.revision();
    if (plan == nullptr || (plan == plan_ && outlook == outlook_ && captions == captions_)) {
        return;
    }
    const auto prospect_of = [&](const live::PlannedJob& job) {
        const auto found = outlook->find(job.id);
        const bool holds = found != outlook->end() && found->second.request == job.request;
        return holds ? &found->second : nullptr;
    };
    shared_.lacks_forecasts = !std::ranges::all_of(plan->jobs, prospect_of);
    if (std::chrono::abs(now() - published_).count() <=
        std::ssize(plan->jobs) / jobs_for_each_second) {
        return;
    }
    published_ = now();
    plan_ = plan;
    outlook_ = outlook;
    captions_ = captions;

    live::Plan whole = *plan;
    for (live::PlannedJob& job : whole.jobs) {
        if (const forecast::Prospect* prospect = prospect_of(job)) {
            job.expectation = prospect->expectation;
        }
    }
    if (whole.mode != name_of(Mode::off) && whole.problem.empty()) {
        shared_.captions.complete(whole);
    }
    publish(std::move(whole));
}

void Publishing::finish() {
    if (const auto plan = shared_.plan.exchange(nullptr)) {
        publish({.date = now(), .mode = plan->mode, .policy = plan->policy, .has_stopped = true});
    }
}

} // namespace fathom::planner
