// Finds ranks that are slow throughout, which their own baselines cannot show.
#include "spank/variance/analysis/peers.hpp"

#include "spank/variance/analysis/diagnosis.hpp"
#include "spank/variance/analysis/statistics.hpp"

#include <algorithm>
#include <unordered_map>

namespace fathom::variance {
namespace {

constexpr float least_lag = 0.12F;

// A node stands out only among this many, and only with this many ranks that all lag.
constexpr std::size_t fewest_nodes = 4;
constexpr std::size_t fewest_ranks_on_node = 4;

// Shares of a rank's time by which its baselines exceed those of its peers.
struct Lag {
    float counted = 0; // computation with the same instruction count
    float uncounted = 0;
    float io = 0;
};

std::vector<Lag> lags_of(const Job& job) {
    std::unordered_map<std::uint64_t, std::vector<Weighted>> baselines;
    for (const Row& row : job.rows) {
        for (const Workload& workload : row.timeline.workloads) {
            baselines[workload.key].push_back({workload.baseline});
        }
    }
    std::unordered_map<std::uint64_t, float> medians;
    for (auto& [key, samples] : baselines) {
        medians[key] = quantile(std::move(samples), 0.5F);
    }
    std::vector<Lag> lags;
    for (const Row& row : job.rows) {
        Lag& lag = lags.emplace_back();
        for (const Workload& workload : row.timeline.workloads) {
            float& computation = workload.is_exact ? lag.counted : lag.uncounted;
            const float seconds = (workload.baseline - medians[workload.key]) * workload.count;
            (workload.is_io ? lag.io : computation) +=
                std::clamp(seconds / row.total[Measure::wall], -1.0F, 1.0F);
        }
    }
    return lags;
}

// Uneven work rarely follows the edges of one node exactly; slow memory or a hot socket does.
std::vector<bool> lagging_nodes(const Job& job, const std::vector<Lag>& lags) {
    std::vector<std::size_t> ranks(job.nodes.size());
    std::vector<std::size_t> lagging(job.nodes.size());
    for (std::size_t index = 0; index < job.rows.size(); ++index) {
        const auto node = job.rows[index].node - job.nodes.data();
        ++ranks[node];
        lagging[node] += lags[index].uncounted >= least_lag ? 1 : 0;
    }
    std::vector<bool> whole(job.nodes.size());
    std::size_t in_part = 0;
    for (std::size_t node = 0; node < whole.size(); ++node) {
        whole[node] = ranks[node] >= fewest_ranks_on_node && lagging[node] == ranks[node];
        in_part += lagging[node] > 0 && !whole[node] ? 1 : 0;
    }
    const auto count = static_cast<std::size_t>(std::ranges::count(whole, true));
    const bool stand_out = count * fewest_nodes <= whole.size() && in_part < count;
    return stand_out ? whole : std::vector<bool>(whole.size());
}

bool machine_is_at_fault(const Job& job, const Row& row, float lag) {
    const float seconds = lag * row.total[Measure::wall];
    return std::max({slow_core_time(row.total, job.typical),
                     most_fault_time(row.total, job.typical),
                     extra_sleep(row.total, job.typical)}) > seconds / 2;
}

void add_excess(const Job& job, Row& row, Judged excess, float share) {
    for (Period& period : row.timeline.periods) {
        period.judged[excess] += share * period[Measure::wall];
    }
    row.slow_throughout = true;
    row.usually_asleep = std::min(row.usually_asleep, job.typical.asleep());
}

} // namespace

void compare_with_peers(Job& job) {
    const auto lags = lags_of(job);
    const auto whole_node = lagging_nodes(job, lags);
    for (std::size_t index = 0; index < job.rows.size(); ++index) {
        Row& row = job.rows[index];
        const Lag& lag = lags[index];
        if (lag.io >= least_lag) {
            add_excess(job, row, Judged::io_excess, lag.io);
        }
        if (lag.counted >= least_lag) {
            add_excess(job, row, Judged::computation_excess, lag.counted);
        }
        if (lag.uncounted < least_lag) {
            continue;
        }
        if (whole_node[row.node - job.nodes.data()] ||
            machine_is_at_fault(job, row, lag.uncounted)) {
            add_excess(job, row, Judged::computation_excess, lag.uncounted);
        } else {
            row.imbalance = lag.uncounted;
        }
    }
}

} // namespace fathom::variance
