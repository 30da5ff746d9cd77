#include "select/replay/engine.hpp"

#include <algorithm>
#include <functional>
#include <queue>

namespace fathom::select {
namespace {

class Simulation {
public:
    Simulation(const Workload& workload, Policy& policy)
        : workload_(workload), policy_(policy), free_(capacities(workload.resources)),
          schedule_(workload.jobs.size()) {
        if (!workload.nodes.empty()) {
            layout_.emplace(workload);
        }
    }

    Result<Schedule> run() {
        while (arrived_ < workload_.jobs.size() || !endings_.empty()) {
            now_ = std::min(next_arrival(), next_ending());
            while (next_ending() <= now_) {
                end_job();
            }
            while (next_arrival() <= now_) {
                submit_job();
            }
            if (Status passed = pass(); !passed) {
                return failure_of(passed);
            }
        }
        if (!pending_.empty()) {
            return fail("job {} never starts, even on the empty machine", name_of(*pending_[0]));
        }
        return std::move(schedule_);
    }

private:
    using Ending = std::pair<Timestamp, JobId>;

    [[nodiscard]] const std::string& name_of(const Job& job) const {
        return workload_.jobs[job.id].name;
    }

    [[nodiscard]] Timestamp next_arrival() const {
        return arrived_ < workload_.jobs.size() ? workload_.jobs[arrived_].job.eligible
                                                : Timestamp::max();
    }

    [[nodiscard]] Timestamp next_ending() const {
        return endings_.empty() ? Timestamp::max() : endings_.top().first;
    }

    void submit_job() {
        const Job& job = workload_.jobs[arrived_++].job;
        pending_.push_back(&job);
        if (layout_) {
            layout_->submit(job);
        }
    }

    void end_job() {
        const Job& job = workload_.jobs[endings_.top().second].job;
        endings_.pop();
        const Timestamp start = schedule_[job.id];
        const auto first =
            std::ranges::lower_bound(running_, start + job.limit, {}, &RunningJob::deadline);
        running_.erase(std::ranges::find(first, running_.end(), &job, &RunningJob::job));
        release(job.demand, free_);
        if (layout_) {
            layout_->end(job);
        }
        policy_.learn(job, start, now_);
    }

    void start_job(const Job& job) {
        const RunningJob started{&job, now_};
        running_.insert(
            std::ranges::upper_bound(running_, started.deadline(), {}, &RunningJob::deadline),
            started);
        take(job.demand, free_);
        schedule_[job.id] = now_;
        endings_.emplace(now_ + workload_.jobs[job.id].runtime, job.id);
    }

    Status pass() {
        if (pending_.empty()) {
            return {};
        }
        decision_.clear();
        policy_.decide({.now = now_,
                        .resources = workload_.resources,
                        .free = free_,
                        .pending = pending_,
                        .running = running_,
                        .layout = layout_ ? &*layout_ : nullptr,
                        .wants_order = false},
                       decision_);
        for (std::size_t turn = 0; turn < decision_.starts.size(); ++turn) {
            const Job* job = std::exchange(pending_.at(decision_.starts[turn]), nullptr);
            if (job == nullptr || !fits(job->demand, free_) ||
                (layout_ && !layout_->start(*job, decision_.allocations.at(turn)))) {
                return fail("the policy overbooks the machine at {}",
                            now_.time_since_epoch().count());
            }
            start_job(*job);
        }
        if (!decision_.starts.empty()) {
            std::erase(pending_, nullptr);
        }
        return {};
    }

    const Workload& workload_;
    Policy& policy_;
    Timestamp now_;
    std::size_t arrived_ = 0;
    Amounts free_;
    std::vector<const Job*> pending_;
    std::vector<RunningJob> running_;
    std::priority_queue<Ending, std::vector<Ending>, std::greater<>> endings_;
    std::optional<Layout> layout_;
    Decision decision_;
    Schedule schedule_;
};

Status check(const Workload& workload) {
    const Amounts all = capacities(workload.resources);
    Timestamp previous = Timestamp::min();
    for (JobId id = 0; id < workload.jobs.size(); ++id) {
        const PastJob& past = workload.jobs[id];
        if (past.job.id != id || past.job.eligible < previous) {
            return fail("job {} is out of order", past.name);
        }
        if (!fits(past.job.demand, all)) {
            return fail("job {} asks for more than the machine has", past.name);
        }
        previous = past.job.eligible;
    }
    return {};
}

} // namespace

Result<Schedule> replay(const Workload& workload, Policy& policy) {
    return check(workload).and_then([&] { return Simulation(workload, policy).run(); });
}

} // namespace fathom::select
