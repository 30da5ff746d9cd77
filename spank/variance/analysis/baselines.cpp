// Compares a thread's fragments with the baseline of their fixed-workload cluster.
#include "spank/variance/analysis/baselines.hpp"

#include "spank/variance/analysis/diagnosis.hpp"
#include "spank/variance/analysis/statistics.hpp"

#include <algorithm>
#include <optional>
#include <span>

namespace fathom::variance {
namespace {

constexpr float fewest_fragments = 5;
constexpr std::size_t fewest_intervals = 3;

// The best time would make most of a healthy run on a shared machine look slow, and the median
// would hide a disturbance that lasts for half of the run.
constexpr float baseline_quantile = 0.4F;

// Without an instruction count, computation has a fixed workload only if its faster intervals
// agree. The slower ones are left free, since they are what is being looked for.
constexpr float fast_quantile = 0.1F;
constexpr float steady_within = 1.3F;

// They need not agree if the machine explains this much of the difference: it was then slow for
// most of the run, and the fast intervals are the baseline.
constexpr float machine_share = 0.7F;

// Where there are enough, baselines come from intervals that lacked a CPU for less than this.
constexpr float undisturbed_share = 0.1F;

constexpr std::size_t workloads_kept = 16;

// The computation or the calls of one series.
struct Cluster {
    const TimeSeries& series;
    bool is_computation;

    [[nodiscard]] float time(std::size_t interval) const {
        const Fragments& fragments = series.intervals[interval];
        return is_computation ? fragments.computation : fragments.call;
    }
    [[nodiscard]] bool is_io() const { return !is_computation && series.is_io != 0; }
    [[nodiscard]] bool is_exact() const { return !is_computation || series.work_class != 0; }
    [[nodiscard]] Judged excess() const {
        if (is_computation) {
            return Judged::computation_excess;
        }
        return is_io() ? Judged::io_excess : Judged::communication_excess;
    }
};

float denied_share(const Period& period) {
    return std::min(period[Measure::denied] / period[Measure::wall], 1.0F);
}

// Time without a CPU is taken off, so that contention shows even if it never stops.
float mean_of(const Cluster& cluster, std::size_t interval, const Period& period) {
    return cluster.time(interval) * (1 - denied_share(period)) /
           cluster.series.intervals[interval].count;
}

// The mean fragment of each interval that went without a CPU for at most that share.
std::vector<Weighted> means_of(const Cluster& cluster, std::span<const Period> periods,
                               float most_denied) {
    std::vector<Weighted> means;
    for (std::size_t index = 0; index < periods.size(); ++index) {
        const float count = cluster.series.intervals[index].count;
        if (count >= 1 && denied_share(periods[index]) <= most_denied) {
            means.push_back({mean_of(cluster, index, periods[index]), count});
        }
    }
    return means;
}

bool are_enough(const std::vector<Weighted>& means) {
    float fragments = 0;
    for (const Weighted& mean : means) {
        fragments += mean.weight;
    }
    return fragments >= fewest_fragments && means.size() >= fewest_intervals;
}

// Whether a slower core or faults explain most of the gap between two speeds of a cluster.
bool machine_explains(const Cluster& cluster, std::span<const Period> periods, float fast,
                      float slow) {
    Period fast_sum;
    Period slow_sum;
    for (std::size_t index = 0; index < periods.size(); ++index) {
        if (cluster.series.intervals[index].count >= 1) {
            const float mean = mean_of(cluster, index, periods[index]);
            fast_sum.measured.add(periods[index].measured, mean <= fast ? 1 : 0);
            slow_sum.measured.add(periods[index].measured, mean >= slow ? 1 : 0);
        }
    }
    const float gap = slow_sum[Measure::computation] * (1 - fast / slow);
    return std::max(slow_core_time(slow_sum, fast_sum), most_fault_time(slow_sum, fast_sum)) >
           machine_share * gap;
}

std::optional<float> baseline_of(const Cluster& cluster, std::span<const Period> periods) {
    auto means = means_of(cluster, periods, undisturbed_share);
    if (!are_enough(means)) {
        means = means_of(cluster, periods, 1);
    }
    if (!are_enough(means)) {
        return std::nullopt;
    }
    const float baseline = quantile(means, baseline_quantile);
    const float fast = cluster.is_computation ? quantile(means, fast_quantile) : baseline;
    if (baseline <= steady_within * fast) {
        return baseline;
    }
    const bool same_work = cluster.is_exact() || machine_explains(cluster, periods, fast, baseline);
    return same_work ? std::optional(fast) : std::nullopt;
}

// Message sizes differ a little between ranks that do the same work, so only IO is keyed by size.
std::uint64_t workload_key(const Recording& recording, const Cluster& cluster) {
    const Series& series = cluster.series;
    const std::string text = fmt::format("{} {} {} {}", address_of(recording, series.from),
                                         address_of(recording, series.to), cluster.is_io(),
                                         cluster.is_io() ? series.size_class : series.work_class);
    // FNV-1a, since nodes that run different builds must agree.
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char letter : text) {
        hash = (hash ^ letter) * 0x100000001b3;
    }
    return hash;
}

void add_workload(std::vector<Workload>& workloads, const Workload& more) {
    const auto same = std::ranges::find(workloads, more.key, &Workload::key);
    if (same == workloads.end()) {
        workloads.push_back(more);
        return;
    }
    const float time = same->baseline * same->count + more.baseline * more.count;
    same->count += more.count;
    same->baseline = time / same->count;
}

class Judge {
public:
    Judge(const Program& recording, std::uint32_t track) : recording_(recording) {
        for (const Interval& interval : recording.threads[track].intervals) {
            Period& period = thread_.periods.emplace_back(Period{interval.measured});
            period.judged[Judged::uncovered_computation] = period[Measure::computation];
            period.cpu = static_cast<std::uint16_t>(interval.cpu);
            period.thread = static_cast<std::uint16_t>(track);
        }
        costliest_.resize(thread_.periods.size());
    }

    void compare(const Cluster& cluster) {
        const auto baseline = baseline_of(cluster, thread_.periods);
        if (!baseline) {
            return;
        }
        const bool is_waiting = cluster.excess() == Judged::communication_excess;
        float fragments = 0;
        for (std::size_t index = 0; index < thread_.periods.size(); ++index) {
            const float count = cluster.series.intervals[index].count;
            const float time = cluster.time(index);
            const float excess = time - count * *baseline;
            Tally<Judged>& judged = thread_.periods[index].judged;
            judged[cluster.excess()] += excess;
            judged[Judged::covered] += time;
            judged[Judged::uncovered_computation] -= cluster.is_computation ? time : 0;
            // Waiting names the site only of a period that has no work to name.
            const float cost = is_waiting ? time * 1e-6F : std::max(excess, time * 1e-3F);
            if (cost > costliest_[index].cost) {
                costliest_[index] = {cost, &cluster.series, cluster.is_computation};
            }
            fragments += count;
        }
        if (!is_waiting) {
            add_workload(thread_.workloads, {workload_key(recording_, cluster), fragments,
                                             *baseline, cluster.is_io(), cluster.is_exact()});
        }
    }

    JudgedThread finish(const SiteIndex& site_index) {
        for (std::size_t index = 0; index < thread_.periods.size(); ++index) {
            Period& period = thread_.periods[index];
            // Time without a CPU is lost even where there is no baseline.
            const float uncovered = std::max(period[Measure::wall] - period[Judged::covered], 0.0F);
            period.judged[Judged::computation_excess] += uncovered * denied_share(period);
            if (const Costliest& costliest = costliest_[index]; costliest.series != nullptr) {
                period.site = site_index(*costliest.series, costliest.is_computation);
            }
        }
        std::ranges::sort(thread_.workloads, std::greater(),
                          [](const Workload& load) { return load.count * load.baseline; });
        thread_.workloads.resize(std::min(thread_.workloads.size(), workloads_kept));
        return std::move(thread_);
    }

private:
    struct Costliest {
        float cost = 0;
        const Series* series = nullptr;
        bool is_computation = false;
    };

    const Recording& recording_;
    JudgedThread thread_;
    std::vector<Costliest> costliest_;
};

} // namespace

JudgedThread judge_thread(const Program& recording, std::uint32_t track,
                          const SiteIndex& site_index) {
    Judge judge(recording, track);
    // How long a call waits for peers depends on what came before it. IO depends on its size alone.
    std::map<std::array<std::uint32_t, 3>, TimeSeries> io_calls;
    for (const TimeSeries& series : recording.threads[track].series) {
        judge.compare({series, true});
        if (series.is_io == 0) {
            judge.compare({series, false});
            continue;
        }
        TimeSeries& calls = io_calls[{series.to.module, series.to.offset, series.size_class}];
        calls.from = calls.to = series.to;
        calls.size_class = series.size_class;
        calls.is_io = 1;
        calls.intervals.resize(series.intervals.size());
        for (std::size_t index = 0; index < series.intervals.size(); ++index) {
            calls.intervals[index].add(series.intervals[index]);
        }
    }
    for (const auto& [key, calls] : io_calls) {
        judge.compare({calls, false});
    }
    return judge.finish(site_index);
}

} // namespace fathom::variance
