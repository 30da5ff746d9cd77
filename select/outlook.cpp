#include "select/outlook.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>

namespace fathom::select {
namespace {

// One resource, handed out to jobs in turn.
class Pool {
public:
    Pool(Timestamp now, Amount free) : clock_(now), free_(free), total_(free) {}

    void add_running(Amount amount, Timestamp end) {
        total_ += amount;
        releases_.emplace(end, amount);
    }

    [[nodiscard]] bool could_hold(Amount amount) const { return amount <= total_; }

    // When `amount` is free, after all who asked before.
    Timestamp wait_for(Amount amount) {
        while (free_ < amount && !releases_.empty()) {
            clock_ = std::max(clock_, releases_.top().first);
            free_ += releases_.top().second;
            releases_.pop();
        }
        return clock_;
    }

    void hold(Amount amount, Timestamp end) {
        free_ -= amount;
        releases_.emplace(end, amount);
    }

private:
    using Release = std::pair<Timestamp, Amount>;

    Timestamp clock_;
    Amount free_;
    Amount total_;
    std::priority_queue<Release, std::vector<Release>, std::greater<>> releases_;
};

// Queues the job at each of its pools, which makes the whole outlook O(n log n).
Prospect book(const Job& job, Seconds runtime, Timestamp now, std::vector<Pool>& pools) {
    Prospect prospect{.runtime = runtime};
    for (const Need& need : job.demand) {
        if (!pools[need.resource].could_hold(need.amount)) {
            prospect.scarce = need.resource;
            return prospect;
        }
    }
    prospect.start = now;
    for (const Need& need : job.demand) {
        const Timestamp ready = pools[need.resource].wait_for(need.amount);
        if (ready > *prospect.start) {
            prospect.start = ready;
            prospect.scarce = need.resource;
        }
    }
    for (const Need& need : job.demand) {
        pools[need.resource].hold(need.amount, *prospect.start + runtime);
    }
    return prospect;
}

} // namespace

std::vector<Prospect> outlook(const Policy& policy, const Snapshot& snapshot,
                              const Decision& decision) {
    std::vector<Pool> pools;
    pools.reserve(snapshot.free.size());
    for (const Amount free : snapshot.free) {
        pools.emplace_back(snapshot.now, free);
    }
    for (const RunningJob& running : snapshot.running) {
        const Seconds runtime = policy.predict(*running.job, snapshot.now - running.start);
        const Timestamp end = std::max(running.start + runtime, snapshot.now + Seconds(1));
        for (const Need& need : running.job->demand) {
            pools[need.resource].add_running(need.amount, end);
        }
    }

    std::vector<Prospect> prospects;
    prospects.reserve(snapshot.pending.size());
    for (const Job* job : snapshot.pending) {
        prospects.push_back({.runtime = policy.predict(*job, Seconds(0))});
    }
    std::vector<bool> booked(snapshot.pending.size());
    const auto book_once = [&](QueueIndex index) {
        if (!booked[index]) {
            const Job& job = *snapshot.pending[index];
            prospects[index] = book(job, prospects[index].runtime, snapshot.now, pools);
            booked[index] = true;
        }
    };
    std::ranges::for_each(decision.starts, book_once);
    std::ranges::for_each(decision.reservations, book_once, &Reservation::job);
    std::ranges::for_each(decision.order, book_once);
    return prospects;
}

std::vector<double> resource_weights(const Snapshot& snapshot) {
    std::vector<double> weights(snapshot.resources.size());
    const auto add = [&](const Job& job, Seconds left) {
        for (const Need& need : job.demand) {
            weights[need.resource] +=
                share_of(need, snapshot.resources) * RealSeconds(left).count();
        }
    };
    for (const Job* job : snapshot.pending) {
        add(*job, job->limit);
    }
    for (const RunningJob& running : snapshot.running) {
        add(*running.job, std::max(running.deadline() - snapshot.now, Seconds(0)));
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) {
        weight = total > 0 ? weight / total : 1.0 / static_cast<double>(weights.size());
    }
    return weights;
}

} // namespace fathom::select
