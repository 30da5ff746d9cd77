// The staged breakdown: first suspension against running, then the kind of suspension or, with
// hardware counters, the top-down categories of the running.
#include "spank/variance/analysis/diagnosis.hpp"

#include "spank/variance/analysis/statistics.hpp"
#include "spank/variance/topdown.hpp"

#include <algorithm>

namespace fathom::variance {
namespace {

// A period that lost less than this share is normal, and this many make a reference.
constexpr float normal_loss = 0.08F;
constexpr std::size_t fewest_normal_periods = 3;

// Bounds on what one event can cost, in seconds. Least squares alone would let a few faults that
// happen to fall in the slow stretch explain all of it.
constexpr float cheapest_fault = 0.5e-6F;
constexpr float dearest_minor_fault = 200e-6F; // clearing a huge page
constexpr float dearest_major_fault = 20e-3F;
constexpr float dearest_disk_block = 1e-3F;

struct Stretch {
    Period sum;
    Counters counters;
    std::size_t periods = 0;

    void add(const Timeline& timeline, std::size_t index) {
        sum.add(timeline.periods[index]);
        if (!timeline.counters.empty()) {
            counters.add(timeline.counters[index]);
        }
        ++periods;
    }
};

// The rank's own good periods or, if it has none, a typical rank.
Stretch normal_for(const Job& job, const Row& row, std::size_t begin, std::size_t end) {
    Stretch normal;
    for (std::size_t index = 0; index < row.timeline.periods.size(); ++index) {
        const Period& period = row.timeline.periods[index];
        if ((index < begin || index >= end) &&
            period[Judged::covered] > period[Measure::wall] / 2 &&
            period.own_loss() < normal_loss * period[Measure::wall]) {
            normal.add(row.timeline, index);
        }
    }
    const bool usable = normal.periods >= fewest_normal_periods && !row.slow_throughout;
    return usable ? normal : Stretch{job.typical, job.typical_counters};
}

float extra(const Period& slow, const Period& normal, auto quantity) {
    const float usual = quantity(normal) / normal[Measure::wall] * slow[Measure::wall];
    return std::max(quantity(slow) - usual, 0.0F);
}

float extra(const Period& slow, const Period& normal, Measure measure) {
    return extra(slow, normal, [&](const Period& period) { return period[measure]; });
}

float asleep(const Period& period) {
    return period[Measure::wall] - period[Measure::on_cpu] - period[Measure::denied];
}

// The operating system only counts faults, so their time comes from a fit over the rank's periods.
float fault_time(const Row& row, const Period& slow, const Stretch& normal) {
    const float major_faults = extra(slow, normal.sum, Measure::major_faults);
    const float most_minor = most_fault_time(slow, normal.sum);
    const float most_major =
        std::min(extra(slow, normal.sum, asleep), major_faults * dearest_major_fault);
    if (normal.periods == 0) {
        return most_minor + most_major;
    }
    constexpr std::array counts{Measure::minor_faults, Measure::major_faults,
                                Measure::voluntary_switches, Measure::involuntary_switches};
    std::array<std::vector<double>, counts.size()> factors;
    std::vector<double> unexplained;
    for (const Period& period : row.timeline.periods) {
        for (std::size_t factor = 0; factor < counts.size(); ++factor) {
            factors[factor].push_back(period[counts[factor]]);
        }
        unexplained.push_back(period.own_loss() - period[Measure::denied] -
                              period[Judged::io_excess]);
    }
    const auto costs = least_squares(factors, unexplained);
    const double fitted =
        costs[0] * extra(slow, normal.sum, Measure::minor_faults) + costs[1] * major_faults;
    return static_cast<float>(std::clamp<double>(fitted, 0, most_minor + most_major));
}

std::string percent(float part, float whole) {
    return fmt::format("{:.0f}%", 100 * std::clamp(part / whole, 0.0F, 1.0F));
}

std::optional<Diagnosis> top_down(const Counters& slow, const Counters& normal) {
    const auto share = [&](Stall stall) { return stall_share(slow, normal, stall); };
    const auto verdict = [](const char* cause, const char* where, float explained) {
        return Diagnosis{cause, fmt::format("{} for {} of the extra cycles per instruction", where,
                                            percent(explained, 1))};
    };
    const float frontend = share(Stall::frontend).value_or(0);
    const float speculation = share(Stall::speculation).value_or(0);
    const float backend = share(Stall::backend).value_or(0);
    const float largest = std::max({frontend, speculation, backend});
    if (largest <= major_share) {
        return std::nullopt;
    }
    if (largest == frontend) {
        return verdict("frontend-bound", "short of instructions", frontend);
    }
    if (largest == speculation) {
        return verdict("bad-speculation", "on mispredicted paths", speculation);
    }
    const auto memory = share(Stall::memory);
    if (!memory) {
        return verdict("backend-bound", "stalled in the back end", backend);
    }
    if (*memory < backend / 2) {
        return verdict("core-bound", "waiting for execution units", backend - *memory);
    }
    const auto dram = share(Stall::dram);
    if (!dram) {
        return verdict("memory-bound", "waiting for data", *memory);
    }
    return *dram >= *memory / 2 ? verdict("memory-bound", "waiting for DRAM", *dram)
                                : verdict("memory-bound", "waiting for caches", *memory - *dram);
}

Diagnosis diagnose_running(const Stretch& slow, const Stretch& normal, float running, float loss) {
    if (auto category = top_down(slow.counters, normal.counters)) {
        return *category;
    }
    if (const float core = slow_core_time(slow.sum, normal.sum); core > running / 2) {
        return {"on-cpu", fmt::format("the core itself ran slower, which explains {} of the excess",
                                      percent(core, loss))};
    }
    const char* meaning = slow.counters.all_instructions > 0
                              ? "in no one top-down category"
                              : "slower hardware or more work, with no counters to tell which";
    return {"on-cpu",
            fmt::format("on the CPU for {} of the excess: {}", percent(running, loss), meaning),
            false};
}

} // namespace

float slow_core_time(const Period& slow, const Period& normal) {
    const float now = slow[Measure::yardstick_time] * normal[Measure::yardstick_runs];
    const float usual = normal[Measure::yardstick_time] * slow[Measure::yardstick_runs];
    return usual > 0 && now > usual ? slow[Measure::computation] * (1 - usual / now) : 0;
}

float most_fault_time(const Period& slow, const Period& normal) {
    const float faults = extra(slow, normal, Measure::minor_faults);
    return std::clamp(extra(slow, normal, Measure::in_kernel), faults * cheapest_fault,
                      faults * dearest_minor_fault);
}

Diagnosis diagnose(const Job& job, const Row& row, std::size_t begin, std::size_t end, float loss) {
    Stretch stretch;
    for (std::size_t index = begin; index < end; ++index) {
        stretch.add(row.timeline, index);
    }
    const Stretch normal = normal_for(job, row, begin, end);
    const Period& slow = stretch.sum;

    const float denied = slow[Measure::denied];
    const float denied_in_io = denied * slow[Measure::io] / slow[Measure::wall];
    const float io = std::max(slow[Judged::io_excess] - denied_in_io, 0.0F);
    const float faults = fault_time(row, slow, normal);
    const float rest = std::max(loss - denied - io - faults, 0.0F);
    const float blocked = std::clamp(extra(slow, normal.sum, asleep) - io, 0.0F, rest);
    const float running = rest - blocked;

    const float largest = std::max({denied, io, faults, blocked, running});
    if (largest == denied) {
        return {
            "cpu-contention",
            fmt::format("ready to run but off the CPU for {} of the excess, preempted {:.0f} times",
                        percent(denied, loss), slow[Measure::involuntary_switches])};
    }
    if (largest == io) {
        return {"io", fmt::format("in IO calls for {} of the excess", percent(io, loss))};
    }
    if (largest == faults) {
        return {"page-faults",
                fmt::format("{:.0f} minor and {:.0f} major faults explain {} of the excess",
                            slow[Measure::minor_faults], slow[Measure::major_faults],
                            percent(faults, loss))};
    }
    if (largest == running) {
        return diagnose_running(stretch, normal, running, loss);
    }
    if (extra(slow, normal.sum, Measure::disk_blocks) * dearest_disk_block > blocked) {
        return {"io",
                fmt::format("blocked, with more disk traffic than usual, for {} of the excess",
                            percent(blocked, loss))};
    }
    return {"cpu-contention",
            fmt::format("off the CPU for {} of the excess, stopped or asleep rather than preempted",
                        percent(blocked, loss)),
            false};
}

} // namespace fathom::variance
