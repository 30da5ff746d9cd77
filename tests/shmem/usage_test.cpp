// From the PEs' reports to a step's section, whatever a job leaves in its folder.
#include "spank/shmem/pe_report.hpp"
#include "spank/shmem/usage.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <random>

namespace fathom::shmem {
namespace {

constexpr PeReport plain_report{.implementation = {"Open MPI 4.1.4"},
                                .direct_operations = 1000,
                                .network_operations = 10,
                                .pes = 4,
                                .contexts = 2,
                                .threads = 2,
                                .direct = Direct::heap};

std::string bytes_of(const PeReport& report) {
    return {reinterpret_cast<const char*>(&report), sizeof(report)};
}

ShmemUse use_in(const test::Scratch& scratch, bool running = false) {
    return collect_use({{.job = {.uid = ::getuid()}}, running, scratch.path()});
}

TEST_CASE("the unlocked report of release 0.2 stays until its step has ended") {
    const test::Scratch scratch;
    const Path report = scratch.write("step/shmem-Ab3xYz", bytes_of(plain_report));
    const bool running = GENERATE(true, false);
    EndedPrograms ended(scratch.path() / "ended");
    REQUIRE(
        take_ended_programs({{.job = {.uid = ::getuid()}}, running, report.parent_path()}, ended));
    CHECK(exists(report) == running);
}

TEST_CASE("operations add up over PEs and nodes, and each note stands once") {
    PeReport crowded = plain_report;
    crowded.threads = 5;
    crowded.facts = bit_of(Fact::threads_shared);
    const test::Scratch scratch;
    scratch.write("shmem-a", bytes_of(plain_report));
    scratch.write("shmem-b", bytes_of(crowded));
    const ShmemUse step = combine(std::array{ShmemUse(), use_in(scratch), use_in(scratch)});
    CHECK(step.implementation == "Open MPI 4.1.4");
    CHECK(step.pes == 4);
    CHECK(step.contexts == 2);
    CHECK(step.threads == 5);
    CHECK(step.direct == "heap");
    CHECK(step.direct_operations == 4000);
    CHECK(step.network_operations == 40);
    CHECK(step.notes.size() == 1);
    REQUIRE(step.advice.size() == 1);
    CHECK_THAT(step.advice.front(), test::contains("--cpus-per-task"));
}

TEST_CASE("every fact has its words") {
    PeReport report = plain_report;
    for (report.facts = 1; report.facts <= bit_of(last_fact); report.facts *= 2) {
        CHECK(use_in_report(bytes_of(report), false)->notes.size() == 1);
    }
}

TEST_CASE("a PE that did not finalize is noted only once the step is over") {
    PeReport report = plain_report;
    report.facts = bit_of(Fact::running);
    CHECK(use_in_report(bytes_of(report), true)->notes.empty());
    CHECK_THAT(use_in_report(bytes_of(report), false)->notes.at(0), test::contains("finalizing"));
}

TEST_CASE("a step without OpenSHMEM says so") {
    const ShmemUse step = combine(std::array{use_in(test::Scratch())});
    CHECK(step.implementation.empty());
    CHECK_THAT(step.notes.at(0), test::contains("No task"));
}

TEST_CASE("files that are no reports are passed over and noted") {
    const test::Scratch scratch;
    scratch.write("shmem-good", bytes_of(plain_report));
    scratch.write("shmem-empty", "");
    scratch.write("shmem-long", bytes_of(plain_report) + "more");
    ::mkfifo((scratch.path() / "shmem-pipe").c_str(), 0640);
    std::filesystem::create_symlink("shmem-good", scratch.path() / "shmem-link");
    const ShmemUse use = use_in(scratch);
    CHECK(use.direct_operations == 1000);
    CHECK_THAT(use.notes.at(0), test::contains("no readable report"));
}

TEST_CASE("counts stop at their largest value") {
    const ShmemUse huge{.direct_operations = UINT64_MAX - 1};
    CHECK(combine(std::array{huge, huge}).direct_operations == UINT64_MAX);
}

TEST_CASE("a mangled report puts only short, plain text into a record") {
    std::seed_seq seed{5};
    std::mt19937 random(seed);
    int accepted = 0;
    for (int round = 0; round < 5000; ++round) {
        std::string bytes = bytes_of(plain_report);
        for (auto changes = random() % 24; changes > 0; --changes) {
            bytes[random() % bytes.size()] = static_cast<char>(random());
        }
        if (const auto use = use_in_report(bytes, false)) {
            ++accepted;
            REQUIRE(use->implementation.size() <= plain_report.implementation.size());
            REQUIRE(std::ranges::all_of(use->implementation, ::isprint));
            REQUIRE(direct_named(use->direct));
        }
    }
    CHECK(accepted > 1000);
}

} // namespace
} // namespace fathom::shmem
