// forecast_quality on|advise SLICE NODES: replays what ../live/slice prints, at the trace's own
// pace and under fair share, and forecasts for each job that is not started as it comes. Prints
//   start WAIT FROM EXPECTED BY     in seconds from its submission
//   advice CHANGE PROMISE GAIN FITS LIKE_JOBS
// The second is for a job with advice, from a replay in which it alone follows the best. FITS is 0
// if it then reaches its time limit.
#include "common/text.hpp"
#include "select/forecast/outlook.hpp"
#include "select/simulation/planner_plugin.hpp"
#include "select/traces/trace.hpp"

#include <fmt/format.h>

namespace {

using namespace fathom;
using select::JobId;

constexpr int slice_factor = 30;

Result<select::Workload> load(const Path& slice, std::string_view nodes) {
    const auto site = select::read_site(
        {.settings = {fmt::format("NodeName=node[1-{}] CPUs=1", nodes),
                      "PartitionName=main Nodes=ALL Default=YES", "PriorityWeightFairshare=100000",
                      "PriorityWeightAge=10000", "PriorityWeightJobSize=1000",
                      "SchedulerParameters=bf_window=5760,bf_max_job_test=1000"}});
    const auto read = [&](const select::Site& it) { return select::read_trace(slice, it); };
    return site.and_then(read).map([](select::Trace trace) {
        for (select::PastJob& past : trace.workload.jobs) {
            past.job.eligible = Timestamp(std::chrono::days(1) +
                                          past.job.eligible.time_since_epoch() * slice_factor);
            past.job.limit *= slice_factor;
            past.runtime *= slice_factor;
        }
        return std::move(trace.workload);
    });
}

select::LearningPolicy& learning(const std::unique_ptr<select::Policy>& policy) {
    return dynamic_cast<select::LearningPolicy&>(*policy);
}

// Does for a replay what the plugin does for slurmctld.
class Observer {
public:
    Observer(const select::Workload& workload, Mode mode) : workload_(workload), mode_(mode) {}

    forecast::Outlook look_at(const simulation::Controller& trunk,
                              const std::unique_ptr<select::Policy>& acting,
                              const simulation::Schedule& starts) {
        live::View view = view_of(trunk);
        add_ended(view, starts);
        planner_.observe(view);
        if (acting != nullptr) {
            learning(own_).experience() = learning(acting).experience();
        }
        planner_.decide(view, true);
        ended_.observe(view);

        forecast::Scene scene{.now = view.now,
                              .machine = view.machine,
                              .ended = ended_,
                              .rules = rules_of(view),
                              .experience = learning(own_).experience()};
        planner_.copy_jobs(scene.pending, scene.running);
        return look_ahead(scene, acting != nullptr ? &learning(played_) : nullptr, {});
    }

private:
    [[nodiscard]] live::View view_of(const simulation::Controller& trunk) const {
        simulation::Controller copy(workload_);
        copy.branch_from(trunk);
        copy.update_priorities();
        live::View view;
        simulation::PlannerPlugin(copy, *played_, [&](const live::View& told, const auto* lifts) {
            view = lifts == nullptr ? told : view;
        }).pass();
        for (live::JobTable* table : {&view.pending, &view.running}) {
            for (live::JobView& job : table->jobs) {
                job.terms = {.association = workload_.jobs[job.id].association,
                             .is_resizable = true};
            }
        }
        return view;
    }

    void add_ended(live::View& view, const simulation::Schedule& starts) {
        for (const select::PastJob& past : workload_.jobs) {
            const Timestamp start = starts[past.job.id];
            const Timestamp end = start + past.runtime;
            if (start == Timestamp() || end > view.now || end <= seen_) {
                continue;
            }
            const select::Amount nodes = past.job.demand.front().amount;
            const std::size_t first = view.ended.uses.size();
            view.ended.uses.push_back({live::cpu_kind, live::no_node, nodes});
            view.ended.uses.push_back({live::node_kind, live::no_node, nodes});
            view.ended.add({.id = static_cast<std::uint32_t>(past.job.id),
                            .user = past.job.user,
                            .limit = past.job.limit,
                            .submit = past.job.eligible,
                            .eligible = past.job.eligible,
                            .start = start,
                            .end = end,
                            .whole_nodes = true,
                            .pieces = static_cast<std::uint32_t>(nodes),
                            .terms = {.association = past.association}},
                           first);
        }
        seen_ = view.now;
    }

    [[nodiscard]] std::shared_ptr<forecast::Rules> rules_of(const live::View& view) const {
        auto rules = std::make_shared<forecast::Rules>(forecast::Rules{.site = workload_.site});
        rules->site.resources.clear();
        rules->site.nodes.clear();
        rules->entrances.resize(1);
        for (std::uint32_t index = 0; index < view.shares.size(); ++index) {
            rules->associations[index] = index;
            rules->site.associations.at(index).usage = view.shares[index].usage;
        }
        return rules;
    }

    const select::Workload& workload_;
    Mode mode_;
    std::unique_ptr<select::Policy> own_ = select::make_policy("plan", {}).value();
    std::unique_ptr<select::Policy> played_ = select::make_policy("plan", {}).value();
    live::Planner planner_{*own_, mode_};
    forecast::EndedJobs ended_;
    Timestamp seen_;
};

template <typename Visit>
simulation::Schedule replay(const select::Workload& workload, Mode mode, Visit visit) {
    const auto policy = mode == Mode::on ? select::make_policy("plan", {}).value() : nullptr;
    return simulation::resume(
               workload, {}, policy.get(),
               [&](simulation::Controller& controller) { return visit(controller, policy); })
        .starts;
}

void follow(select::Workload workload, Mode mode, JobId id, const live::Advice& advice,
            Timestamp start) {
    select::PastJob& past = workload.jobs[id];
    if (advice.change == live::Change::limit) {
        past.job.limit = Seconds(advice.amount);
    } else {
        const select::Amount nodes = std::exchange(past.job.demand.front().amount, advice.amount);
        past.runtime = past.runtime * nodes / advice.amount;
        past.nodes = past.nodes > 0 ? advice.amount : 0;
    }
    const bool fits = past.runtime <= past.job.limit;
    past.runtime = std::min(past.runtime, past.job.limit);
    const auto starts = replay(workload, mode, [&](simulation::Controller& controller, auto&) {
        return controller.history().starts[id] == Timestamp();
    });
    fmt::print("advice {} {} {} {:d} {}\n", name_of(advice.change), advice.gain.count(),
               (start - starts[id]).count(), fits, advice.like_jobs);
}

} // namespace

int main(int count, char** words) {
    const auto workload = count == 4 ? load(words[2], words[3]) : fail("see this program's source");
    if (!workload) {
        fmt::print(stderr, "{}\n", workload.error().message);
        return 1;
    }
    const Mode mode = std::string_view(words[1]) == "on" ? Mode::on : Mode::advise;
    Observer observer(*workload, mode);
    std::map<JobId, live::Expectation> expected;
    const auto starts = replay(*workload, mode, [&](simulation::Controller& slurm, auto& policy) {
        const auto is_new = [&](const simulation::Job* job) {
            return job->eligible == slurm.now();
        };
        if (std::ranges::any_of(slurm.queue().jobs(), is_new)) {
            for (const auto& [id, prospect] :
                 observer.look_at(slurm, policy, slurm.history().starts)) {
                expected.try_emplace(id, prospect.expectation);
            }
        }
        return true;
    });
    for (const auto& [id, expectation] : expected) {
        const auto since = [&, id = id](std::optional<Timestamp> time) {
            return (time.value() - workload->jobs[id].job.eligible).count();
        };
        fmt::print("start {} {} {} {}\n", since(starts[id]), since(expectation.from),
                   since(expectation.start), since(expectation.by));
        if (!expectation.advice.empty()) {
            follow(*workload, mode, id, expectation.advice.front(), starts[id]);
        }
    }
}
