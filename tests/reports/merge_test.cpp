// What becomes of pieces that arrive late, twice, out of order, or under an id that was used
// before.
#include "common/record/digest.hpp"
#include "common/record/schema.hpp"
#include "tests/reports/scratch_store.hpp"
#include "tests/support/catch.hpp"

#include <random>

namespace fathom::test {

using namespace std::chrono_literals;

TEST_CASE("pieces give one record, in whatever order and however often they arrive") {
    const JobFacts job = sample_job(7, 1000);
    JobFacts running = job;
    running.end.reset();
    running.state = "RUNNING";
    std::vector<Piece> pieces{
        piece_of(running),
        piece_of(job),
        piece_of(job, sample_step(job, 0)),
        piece_of(job, sample_step(job, batch_step)),
        profile_piece(job, 0, 2),
        profile_piece(job, 1, 2),
        {.job = job.key, .time = *job.start, .board = FpgaUse{.node = "node1", .held = 5s}}};
    std::set<std::string> outcomes;
    std::mt19937 random(1);
    for (int round = 0; round < 8; ++round) {
        const ScratchStore site;
        for (const Piece& piece : pieces) {
            site.merge({piece, piece}, round % 2 == 0 ? *job.end : *job.end + 1h);
        }
        site.merge(pieces);
        auto records = site.records();
        REQUIRE(records.size() == 1);
        CHECK(records[0].facts.state == "COMPLETED");
        CHECK(records[0].boards.size() == 1);
        CHECK(records[0].steps.at(1).variance->ranks == 2);
        records[0].name.clear();
        outcomes.insert(encode(records[0]));
        std::ranges::shuffle(pieces, random);
    }
    CHECK(outcomes.size() == 1);
}

TEST_CASE("a requeued job keeps each run's steps apart") {
    JobFacts first = sample_job(7, 1000);
    first.state = "FAILED";
    JobFacts second = sample_job(7, 1000, *first.end);
    second.key.restarts = 1;
    const ScratchStore site;
    site.merge({piece_of(first)});
    site.merge({piece_of(second), profile_piece(second, 0, 1)});
    site.merge({profile_piece(first, 0, 2), profile_piece(first, 1, 2)});
    const auto runs = site.records_of(7);
    REQUIRE(runs.size() == 2);
    CHECK(runs[0].facts.state == "REQUEUED");
    CHECK(runs[0].steps.at(0).variance->ranks == 2);
    CHECK(runs[1].steps.at(0).variance->ranks == 1);
}

TEST_CASE("a reused job id starts a new record, even if a node speaks before slurmctld") {
    const JobFacts old = sample_job(7, 1000);
    const JobFacts again = sample_job(7, GENERATE(1000, 1001), *old.end + 5s);
    const ScratchStore site;
    site.merge({piece_of(old), profile_piece(old, 0, 2), profile_piece(old, 1, 2)});
    site.merge({profile_piece(again, 0, 1)});
    site.merge({piece_of(again)});
    const auto runs = site.records_of(7);
    REQUIRE(runs.size() == 2);
    CHECK(runs[0].steps.at(0).variance->ranks == 2);
    CHECK(runs[1].facts.submit == again.submit);
    CHECK(runs[1].steps.at(0).variance->ranks == 1);
}

TEST_CASE(
    "a profile is partial until the last node's arrives, and 2,000 writers leave five files") {
    const JobFacts job = sample_job(7, 1000);
    const ScratchStore site;
    std::vector<Piece> pieces{piece_of(job)};
    for (std::uint32_t node = 1; node < 2000; ++node) {
        pieces.push_back(profile_piece(job, node, 2000));
    }
    site.merge(pieces);
    CHECK(site.records().at(0).steps.at(0).variance->partial);
    site.merge({profile_piece(job, 0, 2000)});
    JobRecord record = site.records().at(0);
    CHECK_FALSE(record.steps.at(0).variance->partial);
    REQUIRE(load_details(site.store, record, site.warn));
    CHECK(record.steps[0].variance->heat_maps.size() == 2);
    CHECK(site.files() == 5); // the shelf, the details, the index, its outline and the lock
}

TEST_CASE("a job that only its nodes told of is completed by slurmctld's word, days apart") {
    JobFacts job = sample_job(7, 1000);
    const ScratchStore site;
    site.merge({profile_piece(job, 0, 1)});
    CHECK(site.records().at(0).facts.name == "solver");
    CHECK_FALSE(site.records().at(0).from_controller);
    job.end = *job.end + 72h;
    site.merge({piece_of(job)});
    REQUIRE(site.records().size() == 1);
    CHECK(site.records_of(7).at(0).facts.end == job.end);
}

TEST_CASE("word that a job is pending makes no second record when it comes after its steps") {
    const JobFacts job = sample_job(7, 1000);
    JobFacts pending = job;
    pending.start = pending.end = std::nullopt;
    pending.node_list.clear();
    pending.state = "PENDING";
    const ScratchStore site;
    site.merge({profile_piece(job, 0, 1)}, *job.end);
    if (GENERATE(false, true)) {
        site.merge({piece_of(pending)}, *job.end);
    }
    site.merge({piece_of(pending), piece_of(job)}, *job.end);
    const auto runs = site.records_of(7);
    REQUIRE(runs.size() == 1);
    CHECK(runs[0].facts.state == "COMPLETED");
    CHECK(runs[0].steps.at(0).variance->ranks == 1);
}

TEST_CASE("a run stays one record when the clocks are set back in its course") {
    const Seconds leap = GENERATE(Seconds(8min), Seconds(1h), Seconds(400 * 24h));
    JobFacts running = sample_job(7, 1000);
    running.end.reset();
    running.state = "RUNNING";
    JobFacts ended = sample_job(7, 1000);
    *ended.end -= leap;
    // One step runs before the leap and one after it.
    std::vector<Piece> from_controller{piece_of(running)};
    std::vector<Piece> from_node;
    for (const std::uint32_t id : {0, 1}) {
        StepFacts step = sample_step(ended, id);
        step.start += id == 0 ? Seconds(9min) : 9min + 30s - leap;
        step.end = step.start + 10s;
        from_controller.push_back(piece_of(ended, step));
        from_node.push_back(fathom::piece_of({{ended.key, id, "node1", 0, 1, 1}, step}));
    }
    from_controller.push_back(piece_of(ended));
    const ScratchStore site;
    site.merge({from_controller.front()}, *running.start);
    const bool node_is_first = GENERATE(false, true);
    site.merge(node_is_first ? from_node : from_controller, *ended.end);
    site.merge(node_is_first ? from_controller : from_node, *ended.end);
    const auto runs = site.records_of(7);
    REQUIRE(runs.size() == 1);
    CHECK(runs[0].facts.state == "COMPLETED");
    CHECK(std::ranges::count_if(runs[0].steps, [](const StepRecord& step) {
              return step.progress.controller_ended && step.progress.first_node_start;
          }) == 2);
}

TEST_CASE("the components of a heterogeneous step make one step, which fails with any of them") {
    const JobFacts job = sample_job(7, 1000);
    StepFacts first = sample_step(job, 0);
    StepFacts second = first;
    second.node_list = "node[3-4]";
    second.state = "FAILED";
    second.wait_status = 3 << 8;
    *first.end -= 1min;
    std::vector pieces{piece_of(job, first), piece_of(job, second)};
    if (GENERATE(false, true)) {
        std::ranges::reverse(pieces);
    }
    const ScratchStore site;
    site.merge({piece_of(job), pieces[0], pieces[1], pieces[0], pieces[1]});
    const StepFacts whole = site.records().at(0).steps.at(0).facts;
    CHECK((whole.state == "FAILED" && whole.end == job.end));
    CHECK((whole.node_count == 4 && whole.task_count == 8));
}

TEST_CASE("a job's stays on a board add up") {
    const JobFacts job = sample_job(7, 1000);
    const auto stay = [&](const char* node, RealSeconds held) {
        return Piece{.job = job.key,
                     .time = *job.start,
                     .board = FpgaUse{.node = node, .slots = 2, .held = held}};
    };
    const ScratchStore site;
    site.merge({piece_of(job), stay("node1", 5s), stay("node1", 6s), stay("node2", 5s)});
    const auto use = board_use_of(site.records().at(0));
    CHECK(use->slots == 4);
    CHECK(use->held == 16s);
}

} // namespace fathom::test
