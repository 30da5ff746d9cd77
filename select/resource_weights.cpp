#include "select/resource_weights.hpp"

#include <algorithm>
#include <numeric>

namespace fathom::select {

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
