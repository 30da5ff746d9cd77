// The spool's bound, and the folders that jobs write in.
#include "common/folders.hpp"
#include "common/record/schema.hpp"
#include "common/spool/backlog.hpp"
#include "common/spool/step_handover.hpp"
#include "tests/reports/scratch_store.hpp"
#include "tests/support/catch.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace fathom::test {
namespace {

struct ScratchSpool {
    Scratch scratch;
    Spool spool{scratch.path()};

    ScratchSpool() { must(spool.create({"", ::getuid(), ::getgid()}, ::getuid())); }
};

} // namespace

TEST_CASE("pieces stay in the spool until the store has taken them") {
    const ScratchSpool host;
    const ScratchStore site;
    REQUIRE(host.spool.add(piece_of(sample_job(1, 1000))));
    const auto ship_to = [&](const Store& store) {
        return host.spool.ship([&](std::string_view pieces) { return store.deliver(pieces); },
                               site.warn);
    };
    CHECK_FALSE(ship_to(Store(site.store.top() / "not/mounted")));
    CHECK(host.spool.bytes_waiting() > 0);
    CHECK(ship_to(site.store).value());
    CHECK(host.spool.bytes_waiting() == 0);
    site.merge_waiting(noon);
    CHECK(site.records().size() == 1);
}

TEST_CASE("a full spool refuses a piece and says why") {
    const ScratchSpool host;
    std::filesystem::resize_file(host.scratch.path() / "pieces.tally", Spool::capacity / 4096);
    CHECK_THAT(host.spool.add(piece_of(sample_job(1, 1000))).error().message, contains("is full"));
}

TEST_CASE("a backlog keeps the latest pieces that the spool refuses, and counts the rest") {
    const ScratchSpool host;
    Backlog backlog;
    for (std::uint32_t id = 0; id < Backlog::longest + 3; ++id) {
        backlog.add({.job = {id}});
    }
    CHECK_FALSE(backlog.flush(Spool(host.scratch.path() / "absent")));
    CHECK(backlog.take_losses() == 3);
    REQUIRE(backlog.flush(host.spool));
    CHECK((backlog.size() == 0 && backlog.take_losses() == 0));
    std::vector<std::vector<Piece>> lists;
    const auto read = [&](std::string_view bytes) {
        read_frames(bytes, {}, into(lists), {});
        return Status();
    };
    REQUIRE(host.spool.ship(read, {}));
    CHECK(lists.front().front().job.job_id == 3);
    CHECK(lists.back().back().job.job_id == Backlog::longest + 2);
}

TEST_CASE("a torn piece is dropped whole, with any frame that a job put inside it") {
    const ScratchSpool host;
    const ScratchStore site;
    host.scratch.write("pieces/torn",
                       frame(frame("forged") + "rest of the job's name").substr(0, 45));
    REQUIRE(host.spool.ship([](std::string_view) { return Status(fail("nothing is to be sent")); },
                            site.warn));
    CHECK_THAT(site.warnings.at(0), contains("torn"));
}

TEST_CASE("a step's folder gives only plain files of the job's user, up to a limit") {
    const Scratch scratch;
    StepFolder folder{.step = {.job = {.uid = ::getuid()}}, .path = scratch.path()};
    scratch.write("probe.1", "12345");
    std::filesystem::create_symlink("probe.1", scratch.path() / "probe.link");
    ::mkfifo((scratch.path() / "pipe").c_str(), 0600);
    CHECK(folder.list("probe") == std::vector<std::string>{"probe.1", "probe.link"});
    CHECK(folder.read("probe.1", 5).value() == "12345");
    CHECK_FALSE(folder.read("probe.1", 4));
    CHECK_FALSE(folder.read("probe.link", 5));
    CHECK_FALSE(folder.read("pipe", 5));
    ++folder.step.job.uid;
    CHECK_FALSE(folder.read("probe.1", 5));
}

TEST_CASE("a step counts as ended when slurmstepd says so, or is gone") {
    const ScratchSpool host;
    const NodeStep step = *profile_piece(sample_job(1, ::getuid()), 0, 1).node_step;
    const auto is_running = [&] {
        return waiting_folders(host.spool, {}).value().at(0).folder.running;
    };
    std::optional folder(LentFolder::create(host.spool, step).value());
    const Path path = folder->path();
    CHECK(is_running());
    if (GENERATE(true, false)) {
        REQUIRE(folder->hand_over(step));
    } else {
        folder.reset();
    }
    CHECK_FALSE(is_running());
    remove_step_folder(path);
    CHECK(std::filesystem::is_empty(host.spool.steps()));
}

} // namespace fathom::test
