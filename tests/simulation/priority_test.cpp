// Slurm's priorities and fair share, on cases worked out on paper.
#include "select/simulation/multifactor.hpp"
#include "tests/support/catch.hpp"

#include <cmath>

namespace fathom::simulation::priority_test {
namespace {

using namespace std::chrono_literals;
using select::PastJob;
using select::Site;

constexpr Timestamp begin{1000h};
constexpr std::nullopt_t parent = std::nullopt;

Site shared_site() {
    Site site{.resources = {{"cpu", 100}}, .associations = {{.account = "root"}}};
    site.priority.fair_share_weight = 1e6;
    return site;
}

std::uint32_t add_account(Site& site, std::uint32_t above, std::optional<std::uint32_t> shares) {
    site.associations.push_back({.account = "account", .parent = above, .shares = shares});
    return static_cast<std::uint32_t>(site.associations.size() - 1);
}

std::uint32_t add_user(Site& site, std::uint32_t above, std::optional<std::uint32_t> shares,
                       double usage = 0) {
    const std::uint32_t user = add_account(site, above, shares);
    site.associations[user].user = "user";
    site.associations[user].usage = usage;
    return user;
}

std::uint32_t priority_in(const Multifactor& slurm, const PastJob& job) {
    return slurm.priority_of(job, slurm.fixed_factors(job), begin);
}

std::uint32_t first_priority(const Site& site, const PastJob& job) {
    return priority_in(Multifactor(site, begin), job);
}

double factor_in(const Site& site, std::uint32_t user) {
    return first_priority(site, {.association = user}) / 1e6;
}

double usage_in(const Multifactor& slurm, std::uint32_t association) {
    return slurm.shares()[slurm.share_of({.association = association})].usage;
}

Approx near(double value) {
    return Approx(value).epsilon(0).margin(2e-6);
}

// Four nodes of 8 CPUs, the last two with 2 GPUs each, and 10 licenses.
Site four_nodes() {
    return {.resources = {{"cpu", 32}, {"gpu", 4}, {"matlab", 10}},
            .nodes = {{"a", {8, 0, 0}}, {"b", {8, 0, 0}}, {"c", {8, 2, 0}}, {"d", {8, 2, 0}}},
            .partitions = {{.name = "all", .nodes = {0, 1, 2, 3}, .job_factor = 8},
                           {.name = "gpu", .nodes = {3}, .job_factor = 2}}};
}

} // namespace

TEST_CASE("Fair Tree ranks every user of an underserved account above those of the others") {
    Site site = shared_site();
    const auto large = add_account(site, 0, 3);
    const auto small = add_account(site, 0, 1);
    const auto heavy = add_user(site, large, 1, 500);
    const auto light = add_user(site, large, 1, 40);
    const auto idle = add_user(site, small, 1);
    const auto busy = add_user(site, small, 1, 200); // 540 / 3 is less than 200 / 1
    CHECK(factor_in(site, light) == near(1));
    CHECK(factor_in(site, heavy) == near(0.75));
    CHECK(factor_in(site, idle) == near(0.5));
    CHECK(factor_in(site, busy) == near(0.25));
}

TEST_CASE("Fair Tree gives ties one rank, and a user without shares the last") {
    Site site = shared_site();
    const auto account = add_account(site, 0, 1);
    const auto none = add_user(site, 0, 0);
    const auto first = add_user(site, account, 1, 10);
    const auto second = add_user(site, account, 1, 90);
    const auto twin = add_user(site, 0, 2, 200);
    const auto other_twin = add_user(site, 0, 1, 100);
    CHECK(factor_in(site, twin) == near(1));
    CHECK(factor_in(site, other_twin) == near(1));
    CHECK(factor_in(site, first) == near(1));
    CHECK(factor_in(site, second) == near(0.4));
    CHECK(factor_in(site, none) == near(0.2));
}

TEST_CASE("with Fairshare=parent a user leads its account, and an account's users move up") {
    Site site = shared_site();
    const auto account = add_account(site, 0, 1);
    const auto folded = add_account(site, account, parent);
    const auto own = add_user(site, account, 1, 20);
    const auto moved = add_user(site, folded, 3, 30);
    const auto leader = add_user(site, account, parent, 1000);
    const auto last = add_user(site, folded, 4, 100);
    CHECK(factor_in(site, leader) == near(1));
    CHECK(factor_in(site, moved) == near(0.75));
    CHECK(factor_in(site, own) == near(0.5));
    CHECK(factor_in(site, last) == near(0.25));

    const Multifactor slurm(site, begin);
    const auto place = slurm.share_of({.association = account});
    CHECK(slurm.share_of({.association = leader}) == place);
    CHECK(slurm.shares()[place].usage == 1150);
    CHECK(slurm.shares()[slurm.share_of({.association = moved})].parent == place);
    CHECK(slurm.shares()[slurm.share_of({.association = moved})].share == 0.375);
}

TEST_CASE("the classic and depth-oblivious formulas") {
    Site site = shared_site();
    site.priority.is_fair_tree = false;
    const auto account = add_account(site, 0, 1);
    const auto alone = add_user(site, 0, 1, 20);
    const auto light = add_user(site, account, 1, 20);
    const auto heavy = add_user(site, account, 1, 60);
    const auto follower = add_user(site, account, parent);
    SECTION("a user bears a part of the account's usage") {
        CHECK(factor_in(site, alone) == near(std::exp2(-0.2 / 0.5)));
        CHECK(factor_in(site, light) == near(0.25)); // (0.2 + 0.6 / 2) / 0.25 = 2
        CHECK(factor_in(site, heavy) == near(std::exp2(-0.7 / 0.25)));
        CHECK(factor_in(site, follower) == near(std::exp2(-0.8 / 0.5)));
    }
    SECTION("dampening flattens the factor") {
        site.priority.dampening = 2;
        CHECK(factor_in(site, light) == near(0.5));
    }
    SECTION("a light user makes up for little of a heavy account") {
        site.priority.is_depth_oblivious = true;
        CHECK(factor_in(site, heavy) == near(std::exp2(-1.6 * 1.5)));
        // 1 / (1 + (5 ln 1.6)^2) = 0.153313
        CHECK(factor_in(site, light) == near(std::exp2(-1.6 * std::pow(0.5, 0.153313))));
    }
}

TEST_CASE("usage grows with running jobs, at each calculation") {
    Site site = shared_site();
    site.priority.half_life = 0s;
    site.qos = {{.usage_factor = 2}};
    const auto first = add_user(site, 0, 1);
    const auto second = add_user(site, 0, 1, 1000);
    const PastJob job{.association = first, .qos = 0};
    Multifactor slurm(site, begin);
    slurm.start(job, {{0, 3}}, begin + 100s);
    CHECK_FALSE(slurm.advance(begin + 299s));
    CHECK(priority_in(slurm, job) == 1'000'000);
    slurm.stop(job, {{0, 3}}, begin + 700s);
    CHECK(slurm.advance(begin + 700s));
    CHECK(usage_in(slurm, first) == 500 * 6);
    CHECK(priority_in(slurm, job) == 500'000);
    CHECK(priority_in(slurm, {.association = second}) == 1'000'000);
    CHECK(slurm.next_change() == begin + 900s);
    slurm.advance(begin + 24h);
    CHECK(usage_in(slurm, 0) == 1000 + 600 * 6);
}

TEST_CASE("usage halves in a half-life, whether in one step or in many") {
    Site site = shared_site();
    site.priority.half_life = 10h;
    const auto idle = add_user(site, 0, 1, 1000);
    const auto busy = add_user(site, 0, 1);
    Multifactor slurm(site, begin);
    slurm.start({.association = busy}, {{0, 1}}, begin);
    const Seconds step = GENERATE(Seconds(5min), Seconds(10h));
    for (Timestamp now = begin; now <= begin + 10h; now += step) {
        slurm.advance(now);
    }
    CHECK(usage_in(slurm, idle) == Approx(500.07).margin(0.01)); // Slurm takes 0.693 for ln 2
    // 300 (d + d^2 + ... + d^120), with d = (1 - 0.693 / 36000)^300
    CHECK(usage_in(slurm, busy) == Approx(25895.4).margin(0.5));
}

TEST_CASE("a reset forgets all but the last period") {
    Site site = shared_site();
    site.priority.half_life = 0s;
    site.priority.reset_period = 24h;
    const auto user = add_user(site, 0, 1, 1e9);
    Multifactor slurm(site, begin);
    slurm.start({.association = user}, {{0, 1}}, begin);
    slurm.advance(begin + 23h);
    CHECK(usage_in(slurm, user) == 1e9 + 23 * 3600);
    slurm.advance(begin + 49h);
    CHECK(usage_in(slurm, user) == 300 + 3600);
}

TEST_CASE("a partition bills the sum of its weights, or the largest and the licenses") {
    Site site = four_nodes();
    site.partitions[0].billing = {1, 10, 3};
    const select::Demand held{{0, 4}, {1, 1}, {2, 2}};
    CHECK(JobFactors(site).billing_of({.partition = 0}, held) == 4 + 10 + 6);
    CHECK(JobFactors(site).billing_of({.partition = 1}, held) == 4);
    site.priority.bills_largest = true;
    CHECK(JobFactors(site).billing_of({.partition = 0}, held) == 10 + 6);
}

TEST_CASE("age counts from a reservation's start to the last calculation, up to its limit") {
    Site site{.reservations = {{.start = begin + 125min}}};
    site.priority.age_weight = 1000;
    site.priority.max_age = 1000min;
    Multifactor slurm(site, begin);
    slurm.advance(begin + 254min);
    CHECK(priority_in(slurm, {}) == 250);
    CHECK(slurm.priority_of({}, {}, begin + 253min) == 1);
    CHECK(priority_in(slurm, {.reservation = 0}) == 125);
    slurm.advance(begin + 100h);
    CHECK(priority_in(slurm, {}) == 1000);
}

TEST_CASE("size is the mean of a job's parts of the nodes and the CPUs") {
    Site site = four_nodes();
    site.priority.size_weight = 1600;
    const PastJob job{.job = {.limit = 10min, .demand = {{0, 4}}}, .nodes = 2};
    CHECK(first_priority(site, job) == 500);
    site.priority.favors_small = true;
    CHECK(first_priority(site, job) == 1100);
    site.priority.favors_small = false;
    site.priority.is_small_relative_to_time = true;
    CHECK(first_priority(site, job) == 80);
    site.priority.is_small_relative_to_time = false;
    site.nodes.clear();
    site.partitions.clear();
    CHECK(first_priority(site, job) == 200);
}

TEST_CASE("the site's weights are a job's standing, but those of CPUs are size") {
    Site site = four_nodes();
    site.qos = {{.priority = 5}, {.priority = 10}};
    site.associations = {{.priority = 4}, {.user = "user", .parent = 0, .priority = 3}};
    site.priority = {.association_weight = 100,
                     .partition_weight = 1000,
                     .qos_weight = 10000,
                     .tres_weights = {8, 40, 20}};
    const PastJob job{.job = {.demand = {{0, 4}, {1, 1}, {2, 5}}},
                      .nice = 7,
                      .partition = 1,
                      .association = 1,
                      .qos = 0};
    CHECK(JobFactors(site).of(job).standing == live::Standing{{5000, 250, 75, 0, -7, 20, 10}});
    CHECK(first_priority(site, job) == 5348 + 4);
    site.priority.normalizes_association = site.priority.normalizes_partition = false;
    site.priority.normalizes_qos = site.priority.normalizes_tres = false;
    CHECK(first_priority(site, job) == 50000 + 2000 + 300 - 7 + 32 + 40 + 100);
}

TEST_CASE("with INCR_ONLY a job keeps its highest priority") {
    Site site = shared_site();
    site.priority.only_increases = true;
    const PastJob job{.association = add_user(site, 0, 1)};
    add_user(site, 0, 1, 1);
    Multifactor slurm(site, begin);
    const FixedFactors fixed = slurm.fixed_factors(job);
    CHECK(slurm.priority_of(job, fixed, begin) == 1'000'000);
    slurm.start(job, {{0, 1}}, begin);
    slurm.advance(begin + 1h);
    CHECK(priority_in(slurm, job) == 500'000);
    CHECK(slurm.priority_of(job, fixed, begin) == 1'000'000);
}

TEST_CASE("without weights, and with priority/basic, priorities never change") {
    Site site = shared_site();
    SECTION("no weights") {
        site.priority.fair_share_weight = 0;
        CHECK(first_priority(site, {.nice = 10}) == 1);
    }
    SECTION("priority/basic") {
        site.priority.is_multifactor = false;
        CHECK(first_priority(site, {}) == 4294901759);
        CHECK(first_priority(site, {.job = {.id = 2}, .nice = 10}) == 4294901747);
    }
    Multifactor slurm(site, begin);
    CHECK_FALSE(slurm.advance(begin + 100h));
    CHECK(slurm.next_change() == Timestamp::max());
    CHECK(slurm.shares().empty());
}

} // namespace fathom::simulation::priority_test
