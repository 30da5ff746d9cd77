#include "select/mrsch/branches.hpp"

#include "select/simulation/replay.hpp"

#include <algorithm>

namespace fathom::select::mrsch {
namespace {

// Bounds the cost of a branch on a busy machine, where it then looks less far ahead.
constexpr std::size_t most_arrivals = 80;

// The jobs around a fork, as a workload of their own. One that is running at the fork arrives
// when it started, so that the replay engine rebuilds the machine's state by itself.
struct Stretch {
    explicit Stretch(const Fork& fork);

    Workload workload;
    std::vector<Forecast> forecasts;
    std::vector<bool> was_running;
    Timestamp begin;
    Timestamp end;
};

Stretch::Stretch(const Fork& fork)
    : begin(fork.snapshot.now),
      end(begin + std::chrono::ceil<Seconds>(fork.scale.typical_limit * offsets.back())) {
    // A job that ends as it starts makes the engine ask for a pass at the very time of the fork.
    const PastJob alarm;
    std::vector<std::tuple<Timestamp, const PastJob*, bool>> arrivals{{begin, &alarm, true}};
    const std::vector<PastJob>& all = fork.workload.jobs;
    for (const RunningJob& running : fork.snapshot.running) {
        arrivals.emplace_back(running.start, &all[running.job->id], true);
    }
    for (const Job* job : fork.snapshot.pending) {
        arrivals.emplace_back(job->eligible, &all[job->id], false);
    }
    const auto arrival_of = [](const PastJob& past) { return past.job.eligible; };
    const std::span later(std::ranges::upper_bound(all, begin, {}, arrival_of), all.end());
    if (later.size() > most_arrivals) {
        end = std::min(end, arrival_of(later[most_arrivals]));
    }
    for (auto next = later.begin(); next != later.end() && arrival_of(*next) < end; ++next) {
        arrivals.emplace_back(arrival_of(*next), &*next, false);
    }
    std::ranges::stable_sort(arrivals, {}, [](const auto& entry) { return std::get<0>(entry); });

    workload.site.resources = fork.workload.site.resources;
    for (const auto& [arrival, past, running] : arrivals) {
        Job& job = workload.jobs.emplace_back(PastJob{past->job, past->runtime, {}}).job;
        job.id = forecasts.size();
        job.eligible = arrival;
        forecasts.push_back(running ? Forecast() : fork.knowledge.forecast(past->job));
        was_running.push_back(running);
    }
}

// Repeats history up to the fork, takes one job there, and leaves the rest to the agent.
class Branch final : public Policy {
public:
    Branch(const Fork& fork, const Stretch& stretch, QueueIndex job, const Network& network)
        : stretch_(stretch), agent_(network),
          first_(fork.so_far.order), knowledge_{[&](const Job& asked) -> const Forecast& {
                                                    return stretch.forecasts[asked.id];
                                                },
                                                fork.knowledge.max_wait} {
        first_.push_back(job);
    }

    void decide(const Snapshot& snapshot, Decision& decision) override {
        if (snapshot.now <= stretch_.begin && restart_running(snapshot, decision)) {
            return;
        }
        if (snapshot.now > stretch_.end) {
            drain(snapshot, decision);
        } else if (snapshot.now >= stretch_.begin) {
            follow(snapshot, decision);
        }
    }

private:
    bool restart_running(const Snapshot& snapshot, Decision& decision) const {
        for (auto index = static_cast<QueueIndex>(snapshot.pending.size());
             index > 0 && snapshot.pending[index - 1]->eligible == snapshot.now; --index) {
            if (stretch_.was_running[snapshot.pending[index - 1]->id]) {
                decision.starts.push_back(index - 1);
            }
        }
        return !decision.starts.empty();
    }

    // A blocked job keeps its reservation until it starts, or choosing it would hardly matter.
    void follow(const Snapshot& snapshot, Decision& decision) {
        if (chosen_ == nullptr) {
            chosen_ = snapshot.pending[first_.back()];
        } else if (!first_.empty()) {
            const auto place = std::ranges::find(snapshot.pending, chosen_);
            first_.assign(place == snapshot.pending.end() ? 0 : 1,
                          static_cast<QueueIndex>(place - snapshot.pending.begin()));
        }
        agent_.decide(snapshot, knowledge_, decision, first_);
    }

    // Nothing after the end is measured, so the cheapest way to finish will do.
    void drain(const Snapshot& snapshot, Decision& decision) {
        backfiller_.begin(snapshot, decision);
        for (QueueIndex index = 0; index < snapshot.pending.size(); ++index) {
            backfiller_.try_start(index);
        }
    }

    const Stretch& stretch_;
    Agent agent_;
    Backfiller backfiller_;
    std::vector<QueueIndex> first_;
    const Job* chosen_ = nullptr;
    Knowledge knowledge_;
};

// The mean of each measurement over the first `span` of the stretch.
Measurement mean_over(double span, const Fork& fork, const Stretch& stretch,
                      const simulation::Schedule& schedule) {
    const auto since_fork = [&](Timestamp time) {
        return RealSeconds(time - stretch.begin).count();
    };
    const double max_wait = fork.knowledge.max_wait.count();
    Measurement mean{};
    for (const PastJob& past : stretch.workload.jobs) {
        const double arrival = since_fork(past.job.eligible);
        const double arrived = std::clamp(arrival, 0.0, span);
        const double started = std::clamp(since_fork(schedule[past.job.id]), 0.0, span);
        const double ended =
            std::clamp(since_fork(schedule[past.job.id] + past.runtime), 0.0, span);
        const auto running = static_cast<float>((ended - started) / span);
        for (const Need& need : past.job.demand) {
            mean[fork.scale.slot[need.resource]] +=
                running * static_cast<float>(need.amount) * fork.scale.slot_share[need.resource];
        }
        const auto waiting = static_cast<float>((started - arrived) / span) / fork.scale.queue;
        const Burden burden = burden_of(
            static_cast<float>(dominant_share(past.job.demand, stretch.workload.site.resources)),
            static_cast<float>(past.runtime / fork.scale.typical_limit),
            static_cast<float>(((arrived + started) / 2 - arrival) / max_wait));
        for (std::size_t sum = 0; sum < burden.size(); ++sum) {
            mean[slots + sum] += waiting * burden[sum];
        }
    }
    for (std::size_t slot = 0; slot < slots; ++slot) {
        mean[slot] *= utilisation_gain;
    }
    return mean;
}

Future future_of(const Measurement& present, const Fork& fork, const Stretch& stretch,
                 const simulation::Schedule& schedule) {
    const double unit = RealSeconds(stretch.end - stretch.begin).count() / offsets.back();
    Future future{};
    auto* next = future.begin();
    for (const float offset : offsets) {
        const Measurement mean = mean_over(unit * offset, fork, stretch, schedule);
        next = std::ranges::transform(mean, present, next, std::minus<>()).out;
    }
    return future;
}

// The measurements at the fork: their means over a second in which nothing starts.
Measurement present_of(const Fork& fork, const Stretch& stretch) {
    simulation::Schedule frozen;
    for (const PastJob& past : stretch.workload.jobs) {
        frozen.push_back(stretch.was_running[past.job.id] ? past.job.eligible : stretch.end);
    }
    return mean_over(1, fork, stretch, frozen);
}

} // namespace

Result<Example> follow_branches(const Fork& fork, std::span<const std::size_t> places,
                                const Network& network) {
    const Stretch stretch(fork);
    const Measurement present = present_of(fork, stretch);
    Example example{.situation = fork.window.situation};
    for (const std::size_t place : places) {
        Branch branch(fork, stretch, fork.window.jobs[place], network);
        const auto schedule = simulation::replay(stretch.workload, branch);
        if (!schedule) {
            return failure_of(schedule);
        }
        example.jobs.push_back(fork.window.states[place]);
        example.futures.push_back(future_of(present, fork, stretch, schedule->starts));
    }
    return example;
}

} // namespace fathom::select::mrsch
