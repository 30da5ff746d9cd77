// Step folders and profiles: recorded ones, and whatever a job or a disk may make of them.
#include "spank/variance/analysis.hpp"
#include "spank/variance/probe/recording_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"
#include "tests/variance/simulation.hpp"

#include <unistd.h>

#include <cmath>
#include <cstring>
#include <random>

namespace fathom::variance {
namespace {

VarianceReport report_on(const test::Scratch& scratch, bool running = false) {
    StepFolder folder{{.node = "node1", .node_count = 1}, running, scratch.path()};
    folder.step.job.uid = ::geteuid();
    return analyse(std::array{collect_profile(folder)});
}

bool is_sensible(const VarianceReport& report) {
    const auto within = [](RealSeconds part, RealSeconds whole) {
        return part.count() >= 0 && part <= whole * 1.001;
    };
    return std::isfinite(report.observed.count()) && within(report.lost, report.observed) &&
           within(report.covered, report.observed) &&
           std::ranges::all_of(report.regions,
                               [](auto& region) { return std::isfinite(region.lost.count()); }) &&
           std::ranges::all_of(report.heat_maps,
                               [](auto& map) { return map.cells.size() <= 128 * 260; });
}

TEST_CASE("profiles of version 1, recorded from real programs, give their known cause") {
    const auto [name, cause, rank] = GENERATE(table<std::string, std::string, int>({
        {"lammps-contention", "cpu-contention", 1},
        {"lammps-late", "on-cpu", 1},
        {"gromacs-faults", "page-faults", 0},
        {"fortran-io", "io", 1},
        {"lammps-faults-throughout", "page-faults", 1},
        {"gromacs-all-late", "on-cpu", 0},
        {"lammps-network", "network", -1},
        {"gromacs-undisturbed", "none", -1},
        {"random-work", "none", -1},
    }));
    const Path file = Path(FATHOM_TESTS_DIR) / "variance/recorded" / (name + ".profile");
    const auto report = analyse(std::array{read_file(file, 1 << 20).value()});
    CHECK(report.cause == cause);
    CHECK(static_cast<int>(report.culprit_rank.value_or(-1)) == rank);
    CHECK(report.covered / report.observed > 0.85);
}

TEST_CASE("a running step and a killed rank are partial") {
    const test::Scratch scratch;
    auto recording = Simulation().record(0);
    scratch.write("variance.rank.0.0", recording);
    CHECK(!report_on(scratch).partial);
    CHECK(report_on(scratch, true).partial);
    header_of(recording).finished = 0;
    scratch.write("variance.rank.0.0", recording);
    CHECK(report_on(scratch).partial);
    CHECK(report_on(scratch).observed.count() == Approx(10).epsilon(0.01));
}

TEST_CASE("a folder without a usable recording says why") {
    const test::Scratch scratch;
    CHECK_THAT(report_on(scratch).not_profiled, test::contains("as far as the probe could see"));
    std::filesystem::create_symlink("tool|\x1b", scratch.path() / "variance.obstacle.static.0");
    std::filesystem::create_symlink("solver", scratch.path() / "variance.obstacle.dropped.0");
    scratch.write("variance.rank.0.0", "short");
    scratch.write("variance.rank.0.1", new_recording(0));
    const std::string reasons = report_on(scratch).not_profiled;
    CHECK_THAT(reasons,
               test::contains("linked statically, so no library can be loaded into it (tool?\?)"));
    CHECK_THAT(reasons, test::contains("without the probe in LD_PRELOAD (solver)"));
    CHECK_THAT(reasons, test::contains("file is damaged"));
    CHECK_THAT(reasons,
               test::contains("too soon to be timed, or its threads hardly computed (solver)"));
    CHECK_THAT(reasons, !test::contains("MPI"));
    CHECK_THAT(analyse(std::array<std::string, 1>{"fathom-variance 2\n"}).not_profiled,
               test::contains("later version"));
}

TEST_CASE("a prolog is blamed only once its task has ended") {
    const test::Scratch scratch;
    std::filesystem::create_symlink("solver", scratch.path() / "variance.obstacle.prolog.4711");
    CHECK_THAT(report_on(scratch, true).not_profiled, test::contains("has yet to get past"));
    CHECK_THAT(report_on(scratch).not_profiled, test::contains("unset LD_PRELOAD for a task"));
}

TEST_CASE("a reason that holds on many nodes is given once, as are those that sent nothing") {
    const auto sent_by = [](const char* node) {
        return without_profile({.node = node, .node_count = 3, .wants_variance = true}, "no room")
            .variance;
    };
    CHECK(analyse(std::array{sent_by("node1"), sent_by("node2")}).not_profiled ==
          "no room; 1 of 3 nodes have sent no profile so far; fathomd has to run on each");
}

TEST_CASE("a thread that was caught merging its intervals is left out") {
    const test::Scratch scratch;
    auto recording = Simulation().record(0);
    Track& track = *map_track(header_of(recording), 0);
    ++(GENERATE(true, false) ? track.halvings : track.is_halving);
    scratch.write("variance.rank.0.0", recording);
    CHECK(report_on(scratch).ranks == 0);
}

TEST_CASE("control characters in a job's site names do not reach the report") {
    const test::Scratch scratch;
    const Simulation job{.effect = during(3, 5, 0, 0, {.io = 1})};
    scratch.write("variance.rank.0.0", job.record(0));
    scratch.write("variance.sites", "solver+0x10\tsave\x1b[2J\xff\n");
    CHECK(report_on(scratch).regions.at(0).call_site == "save?[2J?");
}

TEST_CASE("mutated recordings give a sensible report") {
    const test::Scratch scratch;
    const Simulation job{
        .seconds = 1, .counters = true, .effect = during(0.3, 0.8, 0, 0, {.denied = 1})};
    const std::string sound = job.record(0);
    // Most of the file is unused, so the words to change are drawn from those that are set.
    std::vector<std::size_t> used;
    for (std::size_t offset = 8; offset < sound.size(); offset += 4) {
        if (std::memcmp(&sound[offset], "\0\0\0", 4) != 0 || offset < 64) {
            used.push_back(offset);
        }
    }
    std::mt19937 random(4);
    for (int round = 0; round < 60; ++round) {
        std::string bytes = sound;
        for (int change = 0; change <= round; ++change) {
            const std::uint32_t word = random() >> (random() % 2 * 24);
            std::memcpy(&bytes[used[random() % used.size()]], &word, sizeof word);
        }
        scratch.write("variance.rank.0.0", bytes);
        REQUIRE(is_sensible(report_on(scratch)));
    }
}

TEST_CASE("mutated profiles give a sensible report") {
    const Simulation job{
        .seconds = 1, .counters = true, .effect = during(0.3, 0.8, 0, 0, {.denied = 1})};
    const auto sound = job.profiles();
    std::mt19937 random(5);
    for (int round = 0; round < 3000; ++round) {
        auto profiles = sound;
        std::string& bytes = profiles[0];
        for (int change = 0; change <= round % 4; ++change) {
            bytes[random() % bytes.size()] = static_cast<char>(random());
        }
        bytes.resize(round % 50 == 0 ? random() % bytes.size() : bytes.size());
        REQUIRE(is_sensible(analyse(profiles)));
    }
}

} // namespace
} // namespace fathom::variance
