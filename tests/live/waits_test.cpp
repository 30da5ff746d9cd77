// The scheduler's section of a job's record.
#include "select/live/waits.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace fathom::test {
namespace {

using namespace std::chrono_literals;

// Tells Waits of a queue, one view at a time.
struct WatchedQueue {
    const Timestamp submit{1'000'000s};
    live::View view{.now = submit};
    live::Waits waits;

    [[nodiscard]] live::JobView job(std::uint32_t id, std::uint32_t array_id = 0) const {
        return {.id = id, .array_id = array_id, .submit = submit, .eligible = submit};
    }

    void pass(std::span<const live::Waits::Sighting> pending = {}) {
        waits.observe(view, pending);
        view.forget_changes();
    }

    void wait(const live::JobView& job, std::string_view reason, Seconds length) {
        pass(std::array{live::Waits::Sighting{&job, reason, 300s}});
        view.now += length;
    }

    void start(live::JobView job) {
        job.start = view.now;
        view.running.add(job, 0);
    }

    void restart(Seconds down, bool is_final = true) {
        const Scratch scratch;
        live::SavedWaits saved = waits.save();
        saved.is_final = is_final;
        REQUIRE(live::write_waits(scratch.path(), saved));
        view.now += down;
        view.is_whole = true;
        waits.resume(live::read_waits(scratch.path()).value(), view.now);
    }

    std::string reasons(std::uint32_t id, std::uint32_t array_id = 0) {
        std::string text;
        for (const WaitSpell& spell : waits.take(id, array_id, submit, view.now).waits) {
            text += fmt::format("{}={} ", spell.reason, spell.length.count());
        }
        return text;
    }
};

} // namespace

TEST_CASE("a note adds up each reason of a wait, the longest first") {
    WatchedQueue queue;
    const live::JobView job = queue.job(1);
    queue.wait(job, "cpu", 15s);
    queue.wait(job, "Dependency", 20s);
    queue.wait(job, "cpu", 10s);
    queue.pass(std::array{live::Waits::Sighting{&job, "Priority", 60s, true}});
    const ScheduleNote note = queue.waits.take(1, 0, job.submit, queue.view.now + 5s);
    REQUIRE(note.waits.size() == 3);
    CHECK(note.waits[0].reason == "cpu");
    CHECK(note.waits[0].length == 25s);
    CHECK(note.waits[1].reason == "Dependency");
    CHECK(note.waits[2].length == 5s);
    CHECK(note.advised_start == queue.view.now);
    CHECK(note.predicted_runtime == 60s);
}

TEST_CASE("a task of an array has the array's wait up to its own start") {
    WatchedQueue queue;
    queue.wait(queue.job(1, 1), "cpu", 20s);
    queue.start(queue.job(2, 1));
    queue.wait(queue.job(1, 1), "cpu", 100s);
    CHECK(queue.reasons(2, 1) == "cpu=20 ");
}

TEST_CASE("a note is kept while its job runs, and not for long after") {
    WatchedQueue queue;
    for (const std::uint32_t id : {1, 2}) {
        queue.wait(queue.job(id), "cpu", 0s);
    }
    queue.view.now += 20s;
    queue.start(queue.job(1));
    queue.start(queue.job(2));
    queue.pass();
    queue.view.gone = {2};
    queue.pass();
    queue.view.now += 24h;
    queue.pass();
    CHECK(queue.reasons(1) == "cpu=20 ");
    CHECK(queue.reasons(2).empty());
}

TEST_CASE("the waits of pending and running jobs outlast a restart") {
    WatchedQueue queue;
    queue.wait(queue.job(1), "mem", 4s);
    queue.start(queue.job(1));
    queue.wait(queue.job(2), "license/power", 15s);
    queue.wait(queue.job(2), "cpu", 2s);
    SECTION("a short one counts for the reason before it") {
        queue.restart(3s);
        queue.wait(queue.job(2), "cpu", 1s);
        CHECK(queue.reasons(2) == "license/power=19 cpu=6 ");
    }
    SECTION("a long one for none") {
        queue.restart(598s);
        queue.wait(queue.job(2), "cpu", 1s);
        CHECK(queue.reasons(2) == "Unknown=600 license/power=19 cpu=1 ");
    }
    CHECK(queue.waits.take(1, 0, queue.submit, queue.view.now).predicted_runtime == 300s);
}

TEST_CASE("a wait that no planner saw is not blamed on the reason that one sees first") {
    WatchedQueue queue;
    queue.restart(50s);
    queue.wait(queue.job(1), "cpu", 5s);
    CHECK(queue.reasons(1) == "Unknown=50 cpu=5 ");
}

TEST_CASE("a later job with the same id inherits nothing") {
    WatchedQueue queue;
    queue.wait(queue.job(1), "cpu", 5s);
    queue.restart(1s);
    CHECK(queue.waits.take(1, 0, queue.view.now, queue.view.now + 9s).waits.empty());
}

TEST_CASE("after a kill, no note is owed to a job that was pending at the last save") {
    WatchedQueue queue;
    queue.wait(queue.job(1), "cpu", 5s);
    queue.start(queue.job(1));
    queue.wait(queue.job(2), "cpu", 5s);
    queue.restart(1s);
    CHECK(queue.waits.owes(2, queue.submit, queue.view.now - 1s));
    queue.restart(1s, false);
    CHECK(queue.waits.owes(1, queue.submit, queue.view.now - 1s));
    CHECK_FALSE(queue.waits.owes(2, queue.submit, queue.view.now - 1s));
    CHECK_FALSE(queue.waits.owes(3, queue.submit, queue.view.now - 1s));
    // Unless it has ended since, if only within the second.
    CHECK(queue.waits.owes(2, queue.submit, queue.view.now));
}

} // namespace fathom::test
