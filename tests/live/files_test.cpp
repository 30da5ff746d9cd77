// The live planner's files: the plan, the ledger and what a policy has learned.
#include "select/live/learning.hpp"
#include "select/live/ledger.hpp"
#include "select/live/plan_store.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

#include <random>

namespace fathom::test {
namespace {

const Path live_fixtures = FATHOM_TESTS_DIR "/live/fixtures";

std::string mutated(std::string text, std::mt19937& random) {
    for (int edit = 0; edit < 3 && !text.empty(); ++edit) {
        const std::size_t at = random() % text.size();
        const std::string piece = random() % 2 == 0 ? text.substr(random() % text.size(), 12)
                                                    : std::string(1, static_cast<char>(random()));
        text.replace(at, random() % 4, piece);
    }
    return text;
}

} // namespace

TEST_CASE("a plan of version 1 opens, and is written as it was") {
    const std::string text = read_file(live_fixtures / "plan-1", 4096).value();
    const live::Plan plan = live::parse_plan(text).value();
    CHECK(plan.private_jobs);
    CHECK(plan.resources.at(1).wanted == 600);
    CHECK(plan.jobs.at(0).intent == live::Intent::reserve);
    CHECK_FALSE(plan.jobs.at(1).start);
    CHECK(live::format_plan(plan) == text);
}

TEST_CASE("a plan's unknown lines are skipped, and a later version is refused") {
    CHECK(live::parse_plan("fathom-plan 1\nnovel\tx\npass\t3\t2\t1\t0\t0\tmore\n")->pending == 3);
    CHECK_THAT(live::parse_plan("fathom-plan 2\n").error().message, contains("later Fathom"));
    CHECK_THAT(live::parse_plan("fathom-plan 1\njob\t1\n").error().message, contains("line 2"));
}

TEST_CASE("a ledger of version 1 opens, and an empty one has no file") {
    const live::Ledger ledger = live::read_ledger(live_fixtures).value();
    CHECK(ledger == live::Ledger{{7, 4294901753}, {12, 4294901748}});
    const Scratch scratch;
    REQUIRE(live::write_ledger(scratch.path(), ledger));
    CHECK(live::read_ledger(scratch.path()) == ledger);
    REQUIRE(live::write_ledger(scratch.path(), {}));
    CHECK(std::filesystem::is_empty(scratch.path()));
    CHECK(live::read_ledger(scratch.path())->empty());
}

TEST_CASE("a damaged plan or ledger is read within its size, or refused") {
    const std::string plan = read_file(live_fixtures / "plan-1", 4096).value();
    const std::string ledger = read_file(live::ledger_path(live_fixtures), 4096).value();
    const Scratch scratch;
    std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed): a failure must repeat
    int refused = 0;
    for (int round = 0; round < 500; ++round) {
        const auto parsed = live::parse_plan(mutated(plan, random));
        REQUIRE((!parsed || live::format_plan(*parsed).size() < 4 * plan.size()));
        scratch.write(live::ledger_path(""), mutated(ledger, random));
        const auto read = live::read_ledger(scratch.path());
        REQUIRE((!read || read->size() < 6));
        refused += static_cast<int>(!parsed) + static_cast<int>(!read);
    }
    CHECK(refused > 500);
}

TEST_CASE("what a policy has learned is restored, and a damaged file is set aside") {
    const Scratch scratch;
    const auto open = [&] {
        return live::Learning::open({.policy = "plan"}, scratch.path()).value();
    };
    const select::Job job{.limit = std::chrono::hours(10), .user = 1};
    const live::Learning first = open();
    for (int run = 0; run < 5; ++run) {
        first.policy().learn(job, Timestamp(), Timestamp(Seconds(60)));
    }
    REQUIRE(first.save());

    live::Learning second = open();
    REQUIRE(second.restore());
    CHECK(second.policy().predict(job, {}) == first.policy().predict(job, {}));
    CHECK(second.policy().predict(job, {}) < std::chrono::hours(1));

    scratch.write("fathom_plan_state", "garbage");
    CHECK_THAT(open().restore().error().message, contains("fathom_plan_state.damaged"));
    CHECK(open().restore());
}

} // namespace fathom::test
