// What plan decides at one moment, and how that is explained.
#include "select/resource_weights.hpp"
#include "tests/plan/scenes.hpp"

namespace fathom::select::test {

TEST_CASE("of two jobs with one limit, that of the user whose jobs end early goes first") {
    const Job slow{.limit = 8h, .demand = {{0, 4}}, .user = 1};
    const Job quick{.limit = 8h, .demand = {{0, 4}}, .user = 2};
    const auto policy = policy_named("plan", 48h);
    teach(*policy, slow, 7h, 5);
    teach(*policy, quick, 5min, 5);
    Moment moment({{"cpu", 4}});
    moment.queue(slow, 1h);
    moment.queue(quick);
    const Decision decision = moment.decided_by(*policy);
    CHECK(decision.starts == Indexes{1});
    CHECK(decision.order == Indexes{1, 0});
}

TEST_CASE("a handicap counts as a longer runtime") {
    Moment moment({{"cpu", 4}});
    moment.queue({.limit = 1h, .demand = {{0, 4}}, .handicap = 2});
    moment.queue({.limit = 2h, .demand = {{0, 4}}});
    CHECK(moment.decided_by(*policy_named("plan")).starts == Indexes{1});
}

TEST_CASE("an overdue job holds a reservation that only a job's limit can get past") {
    const Job usually_quick{.limit = 8h, .demand = {{0, 1}}, .user = 1};
    const auto policy = policy_named("plan", 10h);
    teach(*policy, usually_quick, 1min, 32);
    Moment moment({{"cpu", 4}});
    moment.run({.limit = 3h, .demand = {{0, 2}}}, 1h);
    const bool overdue = GENERATE(true, false);
    moment.queue({.limit = 24h, .demand = {{0, 4}}}, overdue ? 10h : 1h);
    moment.queue(usually_quick);
    moment.queue({.limit = 2h, .demand = {{0, 1}}});
    const Decision decision = moment.decided_by(*policy);
    CHECK(decision.starts == (overdue ? Indexes{2} : Indexes{1, 2}));
    REQUIRE(decision.reservations.size() == (overdue ? 1 : 0));
    CHECK((!overdue || decision.reservations[0].start == noon + 2h));
}

TEST_CASE("a short wide job keeps a long one from taking the CPUs that it is about to get") {
    Moment moment({{"cpu", 4}});
    moment.run({.limit = 10min, .demand = {{0, 2}}});
    moment.queue({.limit = 24h, .demand = {{0, 2}}});
    moment.queue({.limit = 10min, .demand = {{0, 4}}});
    CHECK(moment.decided_by(*policy_named("plan", 48h)).starts.empty());
}

TEST_CASE("a newcomer of a higher tier outranks a month-old flood, which may not delay it") {
    Moment moment({{"cpu", 4}});
    moment.run({.limit = 1h, .demand = {{0, 3}}});
    for (int count = 0; count < 50; ++count) {
        moment.queue({.limit = 2h, .demand = {{0, 1}}, .user = 1, .tier = -1}, 720h);
    }
    const QueueIndex newcomer = moment.queue({.limit = 48h, .demand = {{0, 4}}, .user = 2});
    const Decision decision = moment.decided_by(*policy_named("plan", 24h));
    CHECK(decision.order.front() == newcomer);
    CHECK(decision.starts.empty());
}

TEST_CASE("a job of a lower tier delays no job above it, not even the second in line") {
    Moment moment({{"cpu", 4}});
    moment.run({.limit = 1h, .demand = {{0, 3}}});
    moment.queue({.limit = 1h, .demand = {{0, 2}}});
    moment.queue({.limit = 9h, .demand = {{0, 4}}});
    moment.queue({.limit = 5h, .demand = {{0, 1}}, .tier = -1});
    const QueueIndex brief = moment.queue({.limit = 1h, .demand = {{0, 1}}, .tier = -2});
    for (const PolicyKind& kind : policy_kinds()) {
        CAPTURE(kind.name);
        CHECK(moment.decided_by(*policy_named(kind.name, 48h)).starts == Indexes{brief});
    }
}

TEST_CASE("partitions that share no resource each get a reservation") {
    Moment moment({{"cpu", 4}, {"cpu", 4}});
    for (const ResourceId partition : {0, 1}) {
        moment.run({.limit = 1h, .demand = {{partition, 3}}});
        moment.queue({.limit = 1h, .demand = {{partition, 4}}}, 30h);
        moment.queue({.limit = 2h, .demand = {{partition, 1}}});
    }
    const Decision decision = moment.decided_by(*policy_named("plan", 24h));
    CHECK(decision.reservations.size() == 2);
    CHECK(decision.starts.empty());
}

TEST_CASE("a job that is too large for the nodes that are up holds nobody back") {
    Moment moment({{"cpu", 4}, {"gpu", 0}});
    moment.run({.limit = 1h, .demand = {{0, 1}}}, 2h);
    moment.queue({.limit = 1h, .demand = {{0, 6}}}, 720h);
    moment.queue({.limit = 1h, .demand = {{0, 1}, {1, 1}}});
    moment.queue({.limit = no_limit, .demand = {{0, 3}}});
    for (const PolicyKind& kind : policy_kinds()) {
        CAPTURE(kind.name);
        const auto policy = policy_named(kind.name);
        const Decision decision = moment.decided_by(*policy);
        CHECK(decision.starts == Indexes{2});
        CHECK(std::ranges::is_permutation(decision.order, Indexes{0, 1, 2}));
    }
}

TEST_CASE("a resource weighs as much as the work that runs or waits on it") {
    Moment moment({{"cpu", 8}, {"license", 1}});
    moment.run({.limit = 3h, .demand = {{0, 2}, {1, 1}}}, 1h);
    moment.run({.limit = 1h, .demand = {{0, 4}}});
    moment.queue({.limit = 30min, .demand = {{0, 2}}});
    moment.queue({.limit = 4h, .demand = {{0, 4}}});
    moment.queue({.limit = 1h, .demand = {{0, 1}, {1, 1}}});

    // In hours of the whole resource: 3.25 of CPUs and 3 of the license.
    CHECK(resource_weights(moment.snapshot()).at(1) == Approx(3 / 6.25));
}

} // namespace fathom::select::test
