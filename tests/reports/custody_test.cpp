// Which folder fathomd takes for its cluster's store.
#include "common/record/schema.hpp"
#include "common/spool/spool.hpp"
#include "common/store/custody.hpp"
#include "tests/reports/scratch_store.hpp"
#include "tests/support/catch.hpp"

#include <unistd.h>

namespace fathom::test {
namespace {

using namespace std::chrono_literals;

enum class Seen { local, mounted };

// A host on which any store can be made to appear at fathom_store.
struct Host {
    Scratch spool;
    bool is_controller;
    std::optional<Custody> custody;

    explicit Host(bool controls) : is_controller(controls) {
        must(Spool(spool.path()).create({"", ::getuid(), ::getgid()}, ::getuid()));
        restart();
    }

    void restart() {
        custody.emplace(spool.path(), is_controller, [](const std::string&) {});
    }

    // Ships the job, if the store is admitted.
    Status ship(const ScratchStore& site, Seen seen, Timestamp time, std::uint32_t job_id = 0,
                std::string_view cluster = "fathom") {
        StoreFolder folder = StoreFolder::open(site.store.top(), spool.path()).value();
        folder.path = "/store";
        folder.is_mounted = seen == Seen::mounted;
        const std::string pieces =
            job_id != 0 ? frame(encode(std::vector{piece_of(sample_job(job_id, 1000))})) : "";
        return custody->admit(folder, cluster, time, pieces).and_then([&] {
            return pieces.empty() ? Status() : folder.pinned().deliver(pieces);
        });
    }

    // Once it has been there long enough to replace a store on trial.
    Status ship_patiently(const ScratchStore& site, Seen seen, std::uint32_t job_id = 0) {
        CHECK_FALSE(ship(site, seen, noon));
        return ship(site, seen, noon + Custody::grace, job_id);
    }
};

std::size_t records_in(const ScratchStore& site) {
    site.merge_waiting(noon + 24h);
    return site.records().size();
}

} // namespace

TEST_CASE("a node makes no store, and keeps to the first that it has reached") {
    Host controller(true);
    Host node(false);
    const ScratchStore own;
    const ScratchStore other;
    CHECK_FALSE(node.ship(own, Seen::mounted, noon, 1));
    CHECK(own.files() == 0);
    REQUIRE(controller.ship(own, Seen::mounted, noon));
    REQUIRE(Host(true).ship(other, Seen::mounted, noon));
    CHECK(node.ship(own, Seen::mounted, noon, 1));
    node.restart();
    controller.restart();
    CHECK_FALSE(node.ship_patiently(other, Seen::mounted, 2));
    CHECK_FALSE(controller.ship_patiently(other, Seen::mounted, 2));
    CHECK((records_in(own) == 1 && records_in(other) == 0));
}

TEST_CASE("another cluster's store is refused at first sight, with or without an identity") {
    const ScratchStore site;
    site.merge({piece_of(sample_job(1, 1000))});
    if (GENERATE(false, true)) {
        REQUIRE(Host(true).ship(site, Seen::mounted, noon));
    }
    const auto files = site.files();
    CHECK_THAT(Host(true).ship(site, Seen::mounted, noon, 2, "other").error().message,
               contains("the store of the cluster fathom, not of other"));
    CHECK(site.files() == files);
}

TEST_CASE("a first store gives way to a late mount, and loses nothing if that goes again") {
    Host controller(true);
    const ScratchStore beneath;
    const ScratchStore mount;
    REQUIRE(controller.ship(beneath, Seen::local, noon, 1));
    controller.restart();
    CHECK(controller.ship_patiently(mount, Seen::mounted, 2));
    CHECK(records_in(mount) == 2);
    CHECK(controller.ship_patiently(beneath, Seen::local, 3));
    CHECK(records_in(beneath) == 3);
    CHECK_FALSE(controller.ship_patiently(ScratchStore(), Seen::local));
}

TEST_CASE("a first store is final after a day, or once another host has reached it") {
    Host controller(true);
    const ScratchStore own;
    REQUIRE(controller.ship(own, Seen::local, noon, 1));
    const bool is_shared = GENERATE(false, true);
    if (is_shared) {
        own.scratch.write("shared", "");
    }
    REQUIRE(controller.ship(own, Seen::local, is_shared ? noon : noon + 25h));
    CHECK_FALSE(std::filesystem::exists(Spool(controller.spool.path()).shipped()));
    CHECK_FALSE(controller.ship_patiently(ScratchStore(), Seen::mounted));
}

TEST_CASE("an earlier release's stray store gives way to its real one for good") {
    Host controller(true);
    const ScratchStore stray;
    const ScratchStore real;
    stray.merge({piece_of(sample_job(1, 1000))});
    real.merge({piece_of(sample_job(2, 1000))});
    REQUIRE(controller.ship(stray, Seen::local, noon, 3));
    CHECK_FALSE(controller.ship_patiently(ScratchStore(), Seen::mounted));
    CHECK(controller.ship_patiently(real, Seen::mounted, 4));
    CHECK(records_in(real) == 3);
    CHECK_FALSE(controller.ship_patiently(stray, Seen::local, 5));
}

TEST_CASE("a write goes on in the folder where it began, whatever takes its place") {
    const Scratch scratch;
    const Path path = scratch.path() / "store";
    std::filesystem::create_directory(path);
    const StoreFolder folder = StoreFolder::open(path, scratch.path()).value();
    std::filesystem::rename(path, scratch.path() / "detached");
    std::filesystem::create_directory(path);
    deliver(folder.pinned(), std::vector{piece_of(sample_job(1, 1000))});
    CHECK(std::filesystem::is_empty(path));
    CHECK_FALSE(std::filesystem::is_empty(scratch.path() / "detached/incoming"));
    CHECK(folder.respelled({folder.pinned().incoming()}).message == path / "incoming");
}

TEST_CASE("an identity and a claim of format 1 open") {
    const Path samples = Path(FATHOM_TESTS_DIR) / "reports/identity-1";
    const auto folder = StoreFolder::open(samples, samples);
    const auto claim = read_claim(samples);
    REQUIRE((folder && claim));
    CHECK(folder->identity->cluster == "fathom");
    CHECK(folder->identity->founder == "head");
    CHECK(claim->path == "/run/cluster/store");
    CHECK(claim->id == folder->identity->id);
    CHECK(claim->trial->ids == std::vector{claim->id});
}

} // namespace fathom::test
