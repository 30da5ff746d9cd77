// The bound on a rank's file, and what fathomd keeps of it once its program has ended.
#include "spank/variance/analysis.hpp"
#include "spank/variance/analysis/layout_1.hpp"
#include "spank/variance/analysis/profile.hpp"
#include "spank/variance/analysis/wanted_sites.hpp"
#include "spank/variance/probe/track_writer.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"
#include "tests/variance/simulation.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>

namespace fathom::variance {
namespace {

// Every series has fragments in every snapshot, which is the worst case.
Thread busy_thread(std::uint32_t series_count, int snapshots) {
    std::string file = new_recording(0);
    TrackWriter writer(header_of(file), 0, 1e9);
    std::vector<Series*> all(series_count);
    std::ranges::generate(all, [&] { return writer.new_series(true); });
    Tally<Measure> measured;
    measured[Measure::wall] = shortest_interval;
    for (int snapshot = 1; snapshot <= snapshots; ++snapshot) {
        for (float number = 1; Series * series : all) {
            TrackWriter::add(*series, {3, number++ * 1e-5F, 2e-6F});
        }
        writer.advance(measured, 1e9 + snapshot * shortest_interval, 0);
    }
    return read_recording(file).value().threads.at(0);
}

TEST_CASE("a long run keeps every series and its sums in under 700 KB") {
    STATIC_REQUIRE(first_part_size < 700'000);
    const auto [series_count, fewest_intervals] =
        GENERATE(table<std::uint32_t, std::size_t>({{1, 128}, {256, 128}, {max_series, 56}}));
    const int snapshots = GENERATE(255, 256, 3001);
    const Thread thread = busy_thread(series_count, snapshots);
    REQUIRE(thread.series.size() == series_count);
    CHECK(thread.intervals.size() >= fewest_intervals);
    Fragments sum{};
    for (std::size_t index = 0; index < thread.intervals.size(); ++index) {
        const Fragments& fragments = thread.series.back().intervals[index];
        const double length = thread.intervals[index].measured[Measure::wall];
        REQUIRE(fragments.count == Approx(3 * length / shortest_interval).epsilon(0.002));
        sum.add(fragments);
    }
    CHECK(sum.count == Approx(3 * snapshots).epsilon(0.002));
    CHECK(sum.computation == Approx(1e-5 * series_count * snapshots).epsilon(0.002));
    CHECK(sum.call == Approx(2e-6 * snapshots).epsilon(0.002));
}

struct RunningStep {
    test::Scratch scratch;
    StepFolder folder{{.job = {.uid = ::geteuid()}, .node = "node1", .node_count = 1},
                      true,
                      scratch.path() / "step"};

    // As a fathomd that has just started.
    VarianceReport take_and_report() {
        EndedPrograms ended(scratch.path() / "ended");
        REQUIRE(take_ended_programs(folder, ended));
        folder.kept = ended.kept();
        return analyse(std::array{collect_profile(folder)});
    }
};

TEST_CASE_METHOD(RunningStep, "an ended program's file is taken, and its sites get their names") {
    const Simulation job{.effect = during(3, 5, 0, 0, {.io = 1})};
    const Path ended = scratch.write("step/variance.rank.0.0", job.record(0));
    const Path running = scratch.write("step/variance.rank.1.0", job.record(1));
    const Descriptor held = open_file(running, O_RDONLY).value();
    REQUIRE(::flock(held.get(), LOCK_EX) == 0);
    CHECK(take_and_report().regions.at(0).call_site == "solver+0x10");
    CHECK(!exists(ended));
    CHECK(exists(running));
    CHECK(sites_left(folder.path).contains({.path = "/opt/solver", .offset = 0x10}));
    scratch.write("step/variance.sites", "solver+0x10\tsave\n");
    const VarianceReport report = take_and_report();
    CHECK(report.regions.at(0).call_site == "save");
    CHECK(report.observed.count() == Approx(20).epsilon(0.01));
}

TEST_CASE_METHOD(RunningStep, "the unlocked file of release 0.2 stays until its step has ended") {
    std::string bytes(layout_1::file_size, '\0');
    const Recording header{.magic = layout_1::magic, .finished = 1, .track_count = 1};
    layout_1::Track track{.start = 1.8e9, .interval_count = 40};
    for (std::uint32_t index = 0; index < track.interval_count; ++index) {
        track.intervals[index].end = track.start + 0.05 * (index + 1);
        track.intervals[index].measured.values.fill(0.05F);
    }
    std::memcpy(bytes.data(), &header, sizeof(layout_1::File::header));
    std::memcpy(&bytes[offsetof(layout_1::File, tracks)], &track, sizeof track);
    const Path file = scratch.write("step/variance.rank.0.0", bytes);
    scratch.write("step/variance.obstacle.static", "");
    take_and_report();
    CHECK(exists(file));
    folder.running = false;
    const VarianceReport report = take_and_report();
    CHECK(!exists(file));
    CHECK(report.observed.count() == Approx(2).epsilon(0.01));
    CHECK_THAT(report.advice.empty() ? report.not_profiled : report.advice.back(),
               test::contains("linked statically"));
}

TEST_CASE_METHOD(RunningStep, "a program counts once, wherever fathomd was killed") {
    const Path file = scratch.write("step/variance.rank.0.0", Simulation().record(0));
    std::filesystem::create_hard_link(file, scratch.path() / "again");
    take_and_report();
    if (GENERATE(true, false)) {
        std::filesystem::resize_file(scratch.path() / "ended", 100);
    }
    std::filesystem::rename(scratch.path() / "again", file);
    CHECK(take_and_report().observed.count() == Approx(10).epsilon(0.01));
    CHECK(!exists(file));
}

TEST_CASE_METHOD(RunningStep, "a file that cannot be kept stays, and is still reported") {
    scratch.write("step/variance.rank.0.0", Simulation().record(0));
    EndedPrograms ended(scratch.path() / "missing/ended");
    CHECK(!take_ended_programs(folder, ended));
    CHECK(analyse(std::array{collect_profile(folder)}).ranks == 1);
}

TEST_CASE_METHOD(RunningStep, "thousands of short programs do not crowd out a long parallel one") {
    std::string tool = Simulation{.seconds = 0.1}.record(0);
    header_of(tool).model = static_cast<std::uint32_t>(GENERATE(Model::threads, Model::mpi));
    scratch.write("step/variance.rank.0.0", tool);
    take_and_report();
    folder.kept.resize(max_processes + 1, KeptFile(folder.kept.at(0)));
    const auto tools = folder.kept;
    scratch.write("step/variance.rank.0.0", Simulation().record(0));
    take_and_report();
    folder.kept.insert(folder.kept.begin(), tools.begin(), tools.end());
    const VarianceReport report = analyse(std::array{collect_profile(folder)});
    CHECK(report.covered.count() == Approx(10).epsilon(0.01));
    CHECK_THAT(report.advice.empty() ? report.not_profiled : report.advice.back(),
               test::contains("more programs than a node's profile holds"));
}

TEST_CASE_METHOD(RunningStep, "what is kept of a step is bounded") {
    EndedPrograms ended(scratch.path() / "ended");
    for (int program = 0; program < 12; ++program) {
        scratch.write(fmt::format("step/file.{}", program), "bytes");
    }
    REQUIRE(ended.take(folder, "file.", 100, [](const auto&) {
        return KeptFile{"large", std::string(4 << 20, 'x')};
    }));
    CHECK(folder.list("").empty());
    CHECK(file_size(scratch.path() / "ended") < 32 << 20);
    CHECK(ended.kept().size() == 8);
    CHECK(ended.kept().back().bytes.empty());
}

} // namespace
} // namespace fathom::variance
