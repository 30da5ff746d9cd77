// EASY, the model of stock Slurm, the replay engine and its figures, on cases worked out on paper.
#include "select/simulation/figures.hpp"
#include "tests/plan/scenes.hpp"

namespace fathom::select::test {
namespace {

// Job 3 spares job 1, which is first in line, but delays job 2.
Workload four_jobs() {
    Workload workload{.site = {.resources = {{"cpu", 4}}}, .users = {"user1", "user2"}};
    add_job(workload, 0s, 1h, {.limit = 1h, .demand = {{0, 3}}, .user = 0});
    add_job(workload, 0s, 1h, {.limit = 1h, .demand = {{0, 2}}, .user = 1});
    add_job(workload, 0s, 1h, {.limit = 1h, .demand = {{0, 4}}, .user = 1});
    add_job(workload, 0s, 5h, {.limit = 5h, .demand = {{0, 1}}});
    return workload;
}

} // namespace

TEST_CASE("easy protects the first blocked job, and backfill every one") {
    CHECK(replayed(four_jobs(), "easy") == Schedule{noon, noon + 1h, noon + 5h, noon});
    CHECK(replayed(four_jobs(), "backfill") == Schedule{noon, noon + 1h, noon + 2h, noon + 3h});
}

TEST_CASE("a job is backfilled by its limit, and never by its runtime") {
    const std::string policy = GENERATE("easy", "backfill");
    Workload workload{.site = {.resources = {{"cpu", 2}}}};
    add_job(workload, 0s, 1h, {.limit = 1h, .demand = {{0, 1}}});
    add_job(workload, 0s, 1h, {.limit = 1h, .demand = {{0, 2}}});
    add_job(workload, 0s, 1s, {.limit = 2h, .demand = {{0, 1}}});
    add_job(workload, 0s, 50min, {.limit = 50min, .demand = {{0, 1}}});
    const Schedule schedule = replayed(workload, policy);
    CHECK(schedule[1] == noon + 1h);
    CHECK(schedule[2] == noon + 2h);
    CHECK(schedule[3] <= noon + 30s);
}

TEST_CASE("replay refuses a job that could never start") {
    Workload workload = four_jobs();
    workload.site.nodes = {{"a", {3}}, {"b", {1}}};
    workload.jobs[2].nodes = 1;
    CHECK_THAT(simulation::replay(workload).error().message,
               fathom::test::contains("job 2 never starts"));
    workload.jobs[2].job.demand = {{0, 5}};
    CHECK_THAT(simulation::replay(workload).error().message,
               fathom::test::contains("job 2 asks for more"));
}

TEST_CASE("an unknown policy is refused with the names of the known ones") {
    CHECK_THAT(make_policy("fastest", {}).error().message, fathom::test::contains("plan, "));
}

TEST_CASE("the figures of a schedule") {
    Workload workload = four_jobs();
    add_job(workload, 2h, 1s, {.limit = 1h, .demand = {{0, 1}}, .user = 1});
    const simulation::Figures figures = simulation::figures_of(
        workload, {.starts = {noon, noon + 1h, noon + 5h, noon, noon + 2h + 99s}});
    CHECK(figures.all.jobs == 5);
    CHECK(figures.all.mean.count() == Approx((6 * 3600 + 99) / 5.0));
    CHECK(figures.all.median == 99s);
    CHECK(figures.all.longest == 5h);
    CHECK(figures.all.slowdown == Approx((1 + 2 + 6 + 1 + 10) / 5.0));
    CHECK(figures.widest_wait == 5h);
    CHECK(figures.utilisation.at(0) == Approx(7.0 / 8));
    REQUIRE(figures.by_size.size() == 2);
    CHECK(figures.by_size[1].label == "over 50%");
    CHECK(figures.by_size[1].mean == 150min);
    REQUIRE(figures.by_user.size() == 3);
    CHECK(figures.by_user[0].label == "user2");
    CHECK(std::ranges::count(figures.by_user, "(unknown)", &simulation::Waits::label) == 1);
    CHECK(simulation::figures_of({}, {}).all.jobs == 0);
}

} // namespace fathom::select::test
