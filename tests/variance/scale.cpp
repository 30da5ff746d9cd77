// variance-scale: times the analysis of a generated job of 16,384 ranks, at its largest profiles.
#include "spank/variance/analysis.hpp"
#include "tests/variance/simulation.hpp"

#include <sys/resource.h>

int main() {
    using namespace fathom::variance;
    using Clock = std::chrono::steady_clock;
    constexpr std::uint32_t culprit = 12345;
    // Every rank has a slowdown to diagnose, and one has a worse one.
    const Simulation job{.ranks = 16384,
                         .ranks_per_node = 128,
                         .seconds = 12.6,
                         .counters = true,
                         .effect = [](std::uint32_t rank, double time) {
                             return Effect{.denied =
                                               rank == culprit && time > 2 && time < 7 ? 1.0F : 0,
                                           .minor_faults = time > 9 && time < 10 ? 0.5F : 0};
                         }};
    const auto profiles = job.profiles();
    const auto start = Clock::now();
    const auto report = analyse(profiles);
    const fathom::RealSeconds elapsed = Clock::now() - start;
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    fmt::print("{:.1f} s, {} MB\n", elapsed.count(), usage.ru_maxrss * 1024 / 1'000'000);
    return report.culprit_rank == culprit && report.cause == "cpu-contention" ? 0 : 1;
}
