// The limits of associations and QOS: which one holds a job, and which gives way to which.
#include "select/simulation/limits.hpp"
#include "tests/support/catch.hpp"

namespace fathom::simulation::limits_test {
namespace {

using select::PastJob;
using select::Site;

constexpr std::uint32_t physics = 1;
constexpr std::uint32_t ann = 2;
constexpr std::uint32_t bob = 3;
constexpr std::uint32_t ann_in_root = 4;

// The partition has the second QOS, and jobs have the first.
Site limited_site() {
    return {.resources = {{"gpu", 8}, {"cpu", 64}, {"matlab", 10}},
            .partitions = {{.qos = 1}},
            .qos = {{.name = "normal"}, {.name = "partition"}},
            .associations = {{.account = "root"},
                             {.account = "physics", .parent = 0},
                             {.account = "physics", .user = "ann", .parent = physics},
                             {.account = "physics", .user = "bob", .parent = physics},
                             {.account = "root", .user = "ann", .parent = 0}}};
}

PastJob job_of(std::uint32_t association, select::Demand demand = {{1, 4}}) {
    return {.job = {.demand = std::move(demand), .user = association == bob ? 1U : 0U},
            .nodes = 1,
            .partition = 0,
            .association = association,
            .qos = 0};
}

// While Ann has one job of 4 CPUs running in physics.
std::string obstacle_beside_one(const Site& site, const PastJob& job) {
    Limits limits(site);
    limits.start(job_of(ann), {{1, 4}}, {});
    return std::string(limits.obstacle_of(job));
}

} // namespace

TEST_CASE("a site has no limits unless it sets and enforces one") {
    Site site = limited_site();
    CHECK_FALSE(Limits(site).has_any());
    site.associations[0].group.jobs = 0;
    CHECK(Limits(site).obstacle_of(job_of(bob)) == "AssocGrpJobsLimit");
    CHECK(Limits(site).obstacle_of({}).empty());
    site.enforces_limits = false;
    CHECK(Limits(site).obstacle_of(job_of(bob)).empty());
}

TEST_CASE("an account's limit counts what all its users were given, until they stop") {
    Site site = limited_site();
    site.associations[physics].group.amounts = {{1, 10}};
    Limits limits(site);
    limits.start(job_of(ann), {{1, 8}}, {});
    CHECK(limits.obstacle_of(job_of(bob, {{1, 2}})).empty());
    CHECK(limits.obstacle_of(job_of(bob)) == "AssocGrpCpuLimit");
    CHECK(limits.obstacle_of(job_of(ann_in_root)).empty());
    limits.stop(job_of(ann), {{1, 8}}, {});
    CHECK(limits.obstacle_of(job_of(bob, {{1, 10}})).empty());
}

TEST_CASE("a QOS counts a user over all accounts, and an account over all users") {
    Site site = limited_site();
    SECTION("each user") {
        site.qos[0].each_user.jobs = 1;
        CHECK(obstacle_beside_one(site, job_of(ann_in_root)) == "QOSMaxJobsPerUserLimit");
        CHECK(obstacle_beside_one(site, job_of(bob)).empty());
    }
    SECTION("each account") {
        site.qos[0].each_account.amounts = {{1, 7}};
        CHECK(obstacle_beside_one(site, job_of(bob)) == "MaxCpuPerAccount");
        CHECK(obstacle_beside_one(site, job_of(ann_in_root)).empty());
    }
}

TEST_CASE("the partition's QOS prevails over the job's, and that over the association") {
    Site site = limited_site();
    site.associations[ann].own.jobs = 1;
    CHECK(obstacle_beside_one(site, job_of(ann)) == "AssocMaxJobsLimit");
    site.qos[0].each_user.jobs = 2;
    CHECK(obstacle_beside_one(site, job_of(ann)).empty());
    site.qos[1].each_user.jobs = 1;
    CHECK(obstacle_beside_one(site, job_of(ann)) == "QOSMaxJobsPerUserLimit");
    site.qos[0].overrides_partition = true;
    CHECK(obstacle_beside_one(site, job_of(ann)).empty());
}

TEST_CASE("a limit gives way only to one on the same resource") {
    Site site = limited_site();
    site.associations[ann].each_job.amounts = {{0, 0}, {1, 2}, {2, 1}};
    CHECK(obstacle_beside_one(site, job_of(ann, {{0, 1}, {1, 4}})) == "AssocMaxCpuPerJobLimit");
    site.qos[0].each_job.amounts = {{1, 4}};
    CHECK(obstacle_beside_one(site, job_of(ann, {{0, 1}, {1, 4}})) == "AssocMaxGRESPerJob");
    CHECK(obstacle_beside_one(site, job_of(ann, {{1, 4}, {2, 2}})) == "AssocMaxLicensePerJob");
    CHECK(obstacle_beside_one(site, job_of(ann)).empty());
}

TEST_CASE("a limit on jobs is named before one on resources") {
    Site site = limited_site();
    site.qos[1].group.amounts = {{1, 4}};
    CHECK(obstacle_beside_one(site, job_of(bob)) == "QOSGrpCpuLimit");
    site.associations[physics].group.jobs = 1;
    CHECK(obstacle_beside_one(site, job_of(bob)) == "AssocGrpJobsLimit");
}

TEST_CASE("a node counts once, however many of a group's jobs are on it") {
    Site site = limited_site();
    site.qos[0].group.nodes = 2;
    const std::array<select::NodeIndex, 1> first{0};
    const std::array<select::NodeIndex, 1> second{1};
    Limits limits(site);
    limits.start(job_of(ann), {}, first);
    limits.start(job_of(bob), {}, first);
    CHECK(limits.obstacle_of(job_of(ann)).empty());
    limits.start(job_of(ann), {}, second);
    limits.stop(job_of(ann), {}, first);
    CHECK(limits.obstacle_of(job_of(ann)) == "QOSGrpNodeLimit");
    CHECK(limits.obstacle_of(job_of(ann), second).empty());
    limits.stop(job_of(bob), {}, first);
    CHECK(limits.obstacle_of(job_of(ann)).empty());
}

} // namespace fathom::simulation::limits_test
