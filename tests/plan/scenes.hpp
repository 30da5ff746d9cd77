// Small machines and queues, written out job by job.
#pragma once

#include "select/simulation/replay.hpp"
#include "tests/support/catch.hpp"

#include <deque>

namespace fathom::select::test {

using namespace std::chrono_literals;
using simulation::Schedule;

inline constexpr Timestamp noon{1'700'000'000s};

inline std::unique_ptr<Policy> policy_named(std::string_view name,
                                            std::optional<Seconds> max_wait = {}) {
    return make_policy(name, {.max_wait = max_wait}).value();
}

// Jobs must be added in order of arrival.
inline PastJob& add_job(Workload& workload, Seconds arrival, Seconds runtime, Job job) {
    job.id = workload.jobs.size();
    job.eligible = noon + arrival;
    return workload.jobs.emplace_back(PastJob{job, runtime, std::to_string(job.id)});
}

inline constexpr std::array schedulers{"backfill", "easy", "plan", "mrsch"};

inline simulation::History history_of(const Workload& workload, std::string_view scheduler,
                                      std::optional<Seconds> max_wait = {}) {
    const auto history = simulation::replay(workload, scheduler, {.max_wait = max_wait});
    INFO((history ? "" : history.error().message));
    REQUIRE(history);
    return *history;
}

inline Schedule replayed(const Workload& workload, std::string_view scheduler,
                         std::optional<Seconds> max_wait = {}) {
    return history_of(workload, scheduler, max_wait).starts;
}

// One moment, as the live planner would hand it over.
class Moment {
public:
    explicit Moment(std::vector<Resource> resources)
        : resources_(std::move(resources)), free_(capacities(resources_)) {}

    void run(Job job, Seconds elapsed = 0s) {
        take(job.demand, free_);
        running_.push_back({keep(std::move(job), elapsed), noon - elapsed});
        std::ranges::sort(running_, {}, &RunningJob::deadline);
    }

    QueueIndex queue(Job job, Seconds age = 0s) {
        pending_.push_back(keep(std::move(job), age));
        return pending_.size() - 1;
    }

    [[nodiscard]] Snapshot snapshot() const {
        return {noon, resources_, free_, pending_, running_};
    }

    Decision decided_by(Policy& policy) const {
        Decision decision;
        policy.decide(snapshot(), decision);
        return decision;
    }

private:
    const Job* keep(Job job, Seconds age) {
        job.id = jobs_.size();
        job.eligible = noon - age;
        return &jobs_.emplace_back(std::move(job));
    }

    std::vector<Resource> resources_;
    Amounts free_;
    std::deque<Job> jobs_;
    std::vector<const Job*> pending_;
    std::vector<RunningJob> running_;
};

inline void teach(Policy& policy, const Job& job, Seconds runtime, int times) {
    for (int count = 0; count < times; ++count) {
        policy.learn(job, noon - runtime, noon);
    }
}

using Indexes = std::vector<QueueIndex>;

} // namespace fathom::select::test
