// The top-down stages on simulated jobs, which are built around counts that others have published.
// No job here ran: each is spliced from the totals of separate runs, its times follow the cycles,
// and some instruction counts are made up. Each stage sees only the events that it would choose.
#include "spank/variance/analysis.hpp"
#include "spank/variance/counters/events.hpp"
#include "tests/support/catch.hpp"
#include "tests/variance/simulation.hpp"

namespace fathom::variance {
namespace {

Counters counted(float instruction_count, float cycle_count,
                 std::initializer_list<std::pair<Stall, float>> stalled) {
    Counters counters{.all_cycles = cycle_count, .all_instructions = instruction_count};
    for (const auto& [stall, stalled_cycles] : stalled) {
        counters.cycles[stall] = stalled_cycles;
        counters.instructions[stall] = instruction_count;
    }
    return counters;
}

// Rank 2 goes through the stream, half a second for each entry, while the others stay at the first.
VarianceReport report_on(const std::vector<Counters>& stream) {
    constexpr double each = 0.5;
    const auto cost = [](const Counters& all) { return all.all_cycles / all.all_instructions; };
    const auto effect = [&](std::uint32_t rank, double time) {
        const Counters& now = stream.at(rank == 2 ? static_cast<std::size_t>(time / each) : 0);
        return Effect{.slow_core = cost(now) / cost(stream.front()) - 1, .counted = &now};
    };
    const double seconds = each * static_cast<double>(stream.size());
    return analyse(Simulation{.seconds = seconds, .counters = true, .effect = effect}.profiles());
}

struct Pair {
    const char* source;
    Counters fast;
    Counters slow;
    const char* cause;
    const char* evidence;
};

// Not measured. Where a source gives no instruction count, both of its runs get this one.
constexpr float made_up = 1e7F;

std::vector<Pair> published_pairs() {
    using enum Stall;
    return {
        {"Jean-Philippe Bempel, 'Branches: I have lost my path!': sorted and random data, Westmere",
         counted(made_up, 2'112'265.F, {{speculation, 34 * misprediction}}),
         counted(made_up, 7'471'464.F, {{speculation, 261'988 * misprediction}}), "bad-speculation",
         "mispredicted"},
        {"Denis Bakhvalov, 'Understanding IDQ_UOPS_NOT_DELIVERED': his two loops, Skylake",
         counted(5'001'750'626.F, 1'009'211'538.F, {{frontend, 1'429'415.F * slot_of(4)}}),
         counted(2'001'858'013.F, 1'001'933'752.F, {{frontend, 1'012'451'532.F * slot_of(4)}}),
         "frontend-bound", "short of instructions"},
        {"Michael Clark, the README of vecmap: a sorted vector and std::map, Core i9-7980XE",
         counted(1'716'330'918.F, 1'532'627'400.F,
                 {{speculation, 34'025'896.F * misprediction},
                  {backend, 605'353'494.F},
                  {memory, 134'967'971.F}}),
         counted(947'927'686.F, 2'508'522'757.F,
                 {{speculation, 38'948'370.F * misprediction},
                  {backend, 2'024'648'237.F},
                  {memory, 1'586'344'093.F}}),
         "memory-bound", "waiting for data"},
        {"Unrelated runs of redis-server: in Redis's guide to CPU profiling, and in "
         "filipecosta90's "
         "report to RedisJSON on JSON.GET",
         counted(388'248'178'431.F, 168'991'975'443.F,
                 {{memory, 19'981'138'777.F}, {dram, 725'708'324.F}}),
         counted(341'910'177'465.F, 226'539'525'243.F,
                 {{memory, 62'568'936'316.F}, {dram, 500'027.F}}),
         "memory-bound", "waiting for caches"},
        {"Denis Bakhvalov, 'Top-Down performance analysis methodology': with a prefetch and "
         "without, Xeon Platinum 8180",
         counted(made_up, 24'621'931'288.F, {{dram, 2'069'238'765.F}}),
         counted(made_up, 32'226'253'316.F, {{dram, 19'764'641'315.F}}), "memory-bound",
         "waiting for DRAM"},
    };
}

TEST_CASE(
    "a job spliced from two published runs, some with made-up instructions, gets their cause") {
    for (const auto& [source, fast, slow, cause, evidence] : published_pairs()) {
        INFO(source);
        const auto report = report_on({fast, fast, fast, fast, slow, slow, fast, fast});
        CHECK(report.cause == cause);
        CHECK(report.culprit_rank == 2U);
        CHECK_THAT(report.regions.at(0).evidence, test::contains(evidence));
    }
}

// Erika S. Alcorta's recording of PARSEC's raytrace, in phase-aware_pmu_forecasting: millions of
// instructions, cycles and mispredictions on CPU 5, in the 2nd to 21st sum of 250 samples.
TEST_CASE("a job simulated from a recorded stream is slow, but not for its few mispredictions") {
    constexpr std::array<std::array<float, 3>, 20> sums{{
        {7206, 3118, 6},    {28673, 12144, 23}, {14451, 12146, 44}, {12290, 12143, 40},
        {11899, 12143, 37}, {11496, 12144, 36}, {11854, 12146, 38}, {10880, 12140, 34},
        {13894, 12121, 26}, {27714, 12150, 38}, {27569, 12146, 41}, {28375, 12138, 36},
        {28360, 12141, 35}, {28404, 12147, 36}, {28434, 12138, 35}, {28509, 12144, 36},
        {28610, 12146, 36}, {28685, 12143, 36}, {28731, 12145, 36}, {28783, 12142, 36},
    }};
    std::vector<Counters> stream;
    stream.reserve(sums.size());
    for (const auto& [instruction_count, cycle_count, misses] : sums) {
        stream.push_back(counted(instruction_count * 1e6F, cycle_count * 1e6F,
                                 {{Stall::speculation, misses * 1e6F * misprediction}}));
    }
    const auto report = report_on(stream);
    REQUIRE(report.regions.size() == 1);
    CHECK(report.regions[0].begin.count() == Approx(1).margin(0.11));
    CHECK(report.regions[0].end.count() == Approx(4.5).margin(0.11));
    CHECK(report.cause == "on-cpu");
    CHECK_THAT(report.regions[0].evidence, test::contains("in no one top-down category"));
}

} // namespace
} // namespace fathom::variance
