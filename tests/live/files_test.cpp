// The live planner's files: the plan, the ledger, the waits and what a policy has learned.
#include "select/experience/experience.hpp"
#include "select/live/learning.hpp"
#include "select/live/ledger.hpp"
#include "select/live/plan_store.hpp"
#include "select/live/waits.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/mutate.hpp"
#include "tests/support/scratch.hpp"

#include "common/text.hpp"

namespace fathom::test {
namespace {

// fathom_priorities and fathom_plan_state in it were written by Fathom 0.2.0.
const Path live_fixtures = FATHOM_TESTS_DIR "/live/fixtures";

std::string text_in(const Path& file) {
    return read_file(live_fixtures / file, 4096).value();
}

// All but the first, which is the version.
std::vector<long double> numbers_in(std::string_view text) {
    std::vector<long double> numbers;
    for (const std::string_view word : split(text, " \n:,{}[]")) {
        if (parse_number<double>(word)) {
            numbers.push_back(std::stold(std::string(word)));
        }
    }
    numbers.erase(numbers.begin());
    return numbers;
}

} // namespace

TEST_CASE("a plan opens, and is written as it was") {
    const std::string text = text_in("plan-2");
    const live::Plan plan = live::parse_plan(text).value();
    CHECK(plan.private_jobs);
    CHECK(plan.resources.at(1).wanted == 600);
    CHECK(plan.jobs.at(0).intent == live::Intent::reserve);
    CHECK(plan.jobs.at(0).expectation.advice.at(0).change == live::Change::limit);
    CHECK_FALSE(plan.jobs.at(1).expectation.start);
    CHECK(live::format_plan(plan) == text);
    const std::string awkward = "\"a\\b\"\n\t\u00e9";
    CHECK(live::parse_plan(live::format_plan({.problem = awkward}))->problem == awkward);
}

TEST_CASE("a plan's unknown members are skipped, and what is wrong with one is named") {
    const auto parsed = [](std::string_view rest) {
        return live::parse_plan(fmt::format(R"({{"format":"fathom-plan","version":{})", rest));
    };
    CHECK(parsed(R"(2,"content":{"novel":[{"pending":[9]}],"pending":3}})")->pending == 3);
    CHECK_THAT(parsed(R"(3,"content":7})").error().message, contains("later Fathom"));
    CHECK_THAT(parsed(R"(2,"content":{"jobs":[)").error().message, contains("cut short"));
    for (const char* job : {R"("id":-1)", R"("id":4294967296)", R"("id":"1")", R"("id":[])"}) {
        CHECK_THAT(parsed(fmt::format(R"(2,"content":{{"jobs":[{{{}}}]}}}})", job)).error().message,
                   contains("\"id\""));
    }
    CHECK_FALSE(parsed(R"(2,"content":{"date":9223372036854775807}})"));
    CHECK_FALSE(parsed(R"(2,"novel":)" + std::string(100'000, '[')));
    CHECK_FALSE(live::parse_plan(text_in("ledger-2")));
}

TEST_CASE("a ledger of either version opens, and an empty one has no file") {
    const live::Ledger ledger = live::read_ledger(live_fixtures).value();
    CHECK(ledger == live::Ledger{{7, 4294901753}, {12, 4294901748}});
    const Scratch scratch;
    REQUIRE(live::write_ledger(scratch.path(), ledger));
    CHECK(text_in(live::ledger_path(scratch.path())) == text_in("ledger-2"));
    CHECK(live::read_ledger(scratch.path()) == ledger);
    REQUIRE(live::write_ledger(scratch.path(), {}));
    CHECK(std::filesystem::is_empty(scratch.path()));
    CHECK(live::read_ledger(scratch.path())->empty());
}

TEST_CASE("a lift is found in a task of its array, and told from what Slurm adds to every job") {
    using Jobs = std::vector<live::SavedJob>;
    const live::Ledger ledger{{1, 50}, {2, 40}};
    CHECK(live::lifted_among(Jobs{{1, 0, 50}, {3, 2, 90}, {4, 0, 99}}, ledger, true) ==
          live::Ledger{{3, 40}});
    const Jobs raised{{1, 0, 2'000'090}, {2, 0, 2'000'040}};
    CHECK(live::lifted_among(raised, ledger, true) == live::Ledger{{1, 2'000'050}});
    CHECK(live::lifted_among(raised, ledger, false) == ledger);
}

TEST_CASE("learned state of either version opens whole") {
    select::Experience experience({});
    const std::string old = text_in("fathom_plan_state");
    REQUIRE(experience.load(old));
    CHECK(numbers_in(old).size() == 70);
    CHECK(numbers_in(experience.save()) == numbers_in(old));
    REQUIRE(experience.load(text_in("experience-2")));
    CHECK(experience.save() == text_in("experience-2"));
}

TEST_CASE("waits of version 1 open, and lose nothing when they are written again") {
    const live::SavedWaits waits = live::read_waits(live_fixtures).value();
    CHECK(waits.pending.at(0).spells.at(0).reason == "license/power");
    const Scratch scratch;
    CHECK(live::read_waits(scratch.path())->pending.empty());
    REQUIRE(live::write_waits(scratch.path(), waits));
    const live::SavedWaits again = live::read_waits(scratch.path()).value();
    CHECK(again.is_final);
    CHECK(again.pending.at(0).since == Timestamp(Seconds(1798782690)));
    CHECK(again.started.at(0).advised_start == Timestamp(Seconds(1798782019)));
    CHECK_FALSE(again.started.at(0).expected_start);
}

TEST_CASE("a damaged plan or ledger is read within its size, or refused") {
    const std::string plan = text_in("plan-2");
    const std::array ledgers{text_in(live::ledger_path("")), text_in("ledger-2")};
    const Scratch scratch;
    auto random = seeded(3);
    int refused = 0;
    for (int round = 0; round < 500; ++round) {
        const auto parsed = live::parse_plan(mutated(plan, random));
        REQUIRE((!parsed || live::format_plan(*parsed).size() < 4 * plan.size()));
        scratch.write(live::ledger_path(""), mutated(ledgers.at(round % 2), random));
        const auto read = live::read_ledger(scratch.path());
        REQUIRE((!read || read->size() < 12));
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
