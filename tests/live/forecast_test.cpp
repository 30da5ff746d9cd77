// Expected starts and advice, from the simulated Slurm.
#include "select/forecast/outlook.hpp"
#include "tests/live/cluster_view.hpp"
#include "tests/support/catch.hpp"

namespace fathom::test {
namespace {

using namespace std::chrono_literals;

// No future of these few jobs is cut short, however slow the machine.
constexpr forecast::Effort ample{1h, 1h, 1h};

// A cluster whose user 0 has always run jobs to their limits.
struct ForecastCluster : Cluster {
    explicit ForecastCluster(Mode mode = Mode::advise) : Cluster(mode), acts(mode == Mode::on) {
        rules.site.priority.is_multifactor = false;
        rules.entrances.resize(3);
    }

    void has_run(std::uint32_t user, Seconds limit, Seconds runtime, std::uint64_t kind = 0) {
        for (int run = 0; run < 32; ++run) {
            scene.experience.learn({.limit = limit, .user = user, .kind = kind, .size = 16},
                                   runtime);
        }
    }

    void fill_for_ten_hours() {
        has_run(0, 10h, 10h);
        run(1, {0, 1, 2, 3});
    }

    void maintain(Seconds from, Seconds until) {
        rules.site.reservations.push_back({"", view.now + from, view.now + until, {0, 1, 2, 3}});
        rules.is_maintenance.push_back(true);
    }

    // The job with the highest id gets advice.
    const live::Expectation& expected(std::uint32_t id) {
        if (outlook.empty()) {
            queue();
            scene.now = view.now;
            scene.machine = view.machine;
            scene.rules = std::make_shared<forecast::Rules>(rules);
            planner.copy_jobs(scene.pending, scene.running);
            const auto plan = select::make_policy("plan", {}).value();
            auto* acting = acts ? dynamic_cast<select::LearningPolicy*>(plan.get()) : nullptr;
            outlook = look_ahead(scene, acting, {}, effort);
        }
        return outlook.at(id).expectation;
    }

    Seconds wait_of(std::uint32_t id) { return expected(id).start.value() - view.now; }

    std::string advice_for(std::uint32_t id) {
        std::string settings;
        for (const live::Advice& advice : expected(id).advice) {
            settings += advice.setting + ";";
        }
        return settings;
    }

    bool acts;
    forecast::Rules rules;
    forecast::Scene scene{.experience = select::Experience(1000h)};
    forecast::Effort effort = ample;
    forecast::Outlook outlook;
};

} // namespace

TEST_CASE("expected starts follow the order that is in force") {
    for (const Mode mode : {Mode::advise, Mode::on}) {
        ForecastCluster cluster(mode);
        cluster.fill_for_ten_hours();
        cluster.submit(2, 16, 600);
        cluster.submit(3, 16, 5);
        CHECK(cluster.wait_of(mode == Mode::on ? 3 : 2) == 10h);
        CHECK(cluster.wait_of(mode == Mode::on ? 2 : 3) > 10h);
    }
}

TEST_CASE("the likely range spans the runtimes that the running job's user has had") {
    ForecastCluster cluster;
    for (int run = 0; run < 16; ++run) {
        for (const Seconds runtime : {1h, 5h}) {
            cluster.scene.experience.learn({.limit = 10h, .user = 0, .size = 16}, runtime);
        }
    }
    cluster.run(1, {0, 1, 2, 3});
    cluster.submit(2, 16, 5);
    CHECK(cluster.expected(2).from < cluster.view.now + 90min);
    CHECK(cluster.expected(2).by > cluster.view.now + 4h);
}

TEST_CASE("a job that may preempt is not expected to wait for its victim") {
    ForecastCluster cluster;
    cluster.rules.site.preemption = {select::PreemptType::partition, select::PreemptMode::cancel};
    cluster.view.machine.partitions[1].tier = 5;
    cluster.fill_for_ten_hours();
    cluster.submit(2, 8, 5).partition = 1;
    CHECK(cluster.wait_of(2) == 0s);
}

TEST_CASE("a job at a limit is expected when its user's running job ends, and a held one never") {
    ForecastCluster cluster;
    cluster.rules.site.qos.push_back({.each_user = {.jobs = 1}});
    cluster.rules.qos[7] = 0;
    cluster.has_run(0, 10h, 10h);
    cluster.run(1, {0}).terms.qos = 7;
    live::JobView& limited = cluster.submit(2, 1, 5);
    limited.terms.qos = 7;
    limited.obstacle = "QOSMaxJobsPerUserLimit";
    cluster.submit(3, 1, 5).obstacle = "JobHeldUser";
    live::JobView& later = cluster.submit(4, 1, 5);
    later.obstacle = "BeginTime";
    later.eligible += 3h;
    CHECK(cluster.wait_of(2) == 10h);
    CHECK_FALSE(cluster.expected(3).start);
    CHECK(cluster.wait_of(4) == 3h);
}

TEST_CASE("a job's tasks, features and down nodes decide which nodes it waits for") {
    ForecastCluster cluster;
    cluster.has_run(0, 10h, 10h);
    cluster.rules.is_down = {false, false, false, true};
    cluster.scene.constraints = {std::make_shared<std::vector<live::NodeIndex>>(1, 3)};
    cluster.run(1, {0, 1, 2}, 2);
    cluster.submit(2, 4, 5).pieces = 2;
    cluster.submit(3, 4, 5).pieces = 1;
    cluster.submit(4, 1, 5).terms.constraint = 0;
    CHECK(cluster.wait_of(2) == 0s);
    CHECK(cluster.wait_of(3) == 10h);
    CHECK(cluster.expected(4).fits_nowhere);
}

TEST_CASE("jobs like those that came lately are expected to come, and to go first") {
    const auto wait_with_arrivals = [](std::uint32_t count) {
        ForecastCluster cluster;
        cluster.rules.site.priority.is_multifactor = true;
        cluster.scene.experience = select::Experience(1h);
        cluster.fill_for_ten_hours();
        cluster.submit(2, 16, 5);
        live::View past{.now = cluster.view.now - 20h};
        for (std::uint32_t id = 0; id < count; ++id) {
            past.ended.uses.push_back({live::cpu_kind, live::no_node, 16});
            const Timestamp came = past.now + id * 2h;
            past.ended.add({.limit = 1h,
                            .eligible = came,
                            .start = came,
                            .end = came + 1h,
                            .standing = {{100}},
                            .pieces = 4},
                           id);
        }
        cluster.scene.ended.observe(past);
        return cluster.wait_of(2);
    };
    CHECK(wait_with_arrivals(0) == 10h);
    CHECK(wait_with_arrivals(10) >= 15h);
}

TEST_CASE("a queue too long to play has a start for every job, in order") {
    ForecastCluster cluster;
    cluster.effort = {0s, 0s, 0s};
    cluster.fill_for_ten_hours();
    for (std::uint32_t id = 2; id < 700; ++id) {
        cluster.submit(id, 16, 600);
    }
    CHECK(cluster.wait_of(698) < cluster.wait_of(699));
    CHECK(cluster.expected(699).from < cluster.view.now + 6980h);
    CHECK(cluster.expected(699).by > cluster.view.now + 6980h);
}

TEST_CASE("before maintenance, a limit that fits is advised unless like jobs have needed more") {
    const auto advice_after = [](Seconds needed) {
        ForecastCluster cluster(Mode::on);
        cluster.maintain(2h, 26h);
        cluster.has_run(0, 8h, needed, 9);
        cluster.submit(1, 16, 480).name_hash = 9;
        CHECK(cluster.wait_of(1) == 26h);
        CHECK(cluster.expected(1).barrier == "maintenance");
        for (const live::Advice& advice : cluster.expected(1).advice) {
            CHECK(advice.gain == 26h);
            CHECK(advice.until == cluster.view.now + 5min);
        }
        return cluster.advice_for(1);
    };
    CHECK(advice_after(1h) == "TimeLimit=01:55:00;");
    CHECK(advice_after(110min).empty());
}

TEST_CASE("the limit is advised for the first maintenance, and not below --time-min") {
    const auto advice_with = [](Seconds least) {
        ForecastCluster cluster;
        cluster.maintain(480h, 490h);
        cluster.maintain(2h, 26h);
        cluster.submit(1, 16, 480).terms.least_limit = least;
        return cluster.advice_for(1);
    };
    CHECK(advice_with(1h) == "TimeLimit=01:55:00;");
    CHECK(advice_with(3h).empty());
}

TEST_CASE("a job that is longer than the gaps in a recurring reservation has no start") {
    ForecastCluster cluster;
    cluster.maintain(10min, 20min);
    cluster.rules.gaps[0] = 50min;
    cluster.submit(1, 1, 300);
    cluster.submit(2, 1, 45);
    CHECK(cluster.expected(1).fits_nowhere);
    CHECK_FALSE(cluster.expected(1).start);
    CHECK(cluster.wait_of(2) == 20min);
}

TEST_CASE("the times of a private reservation are not told") {
    ForecastCluster cluster;
    cluster.rules.hides_reservations = true;
    cluster.maintain(2h, 26h);
    cluster.submit(1, 16, 480);
    CHECK(cluster.expected(1).barrier == "maintenance");
    CHECK_FALSE(cluster.expected(1).barrier_start);
}

TEST_CASE("another partition is advised only to those who may use it") {
    const auto advice_with = [](const forecast::Entrance& entrance) {
        ForecastCluster cluster;
        cluster.rules.entrances[2] = entrance;
        cluster.has_run(0, 10h, 10h);
        cluster.run(1, {0, 1});
        cluster.submit(2, 8, 600).partition = 1;
        return cluster.advice_for(2);
    };
    CHECK(advice_with({.is_open = true}) == "Partition=right;");
    CHECK(advice_with({.is_open = false}).empty());
    CHECK(advice_with({.is_open = true, .max_time = 1h}).empty());
    CHECK(advice_with({.is_open = true, .users = {{5}}}).empty());
    CHECK(advice_with({.is_open = true, .allowed_accounts = {"physics"}}).empty());
    CHECK(advice_with({.is_open = true, .allowed_qos = {"high"}}).empty());
}

TEST_CASE("fewer nodes are advised only if the longer run would fit the limit") {
    const auto advice_after = [](Seconds needed) {
        ForecastCluster cluster;
        cluster.has_run(0, 10h, 10h);
        cluster.has_run(5, 4h, needed);
        cluster.run(1, {0});
        live::JobView& job = cluster.submit(2, 16, 240);
        job.user = 5;
        job.pieces = 4;
        job.packs = false;
        job.terms.is_resizable = true;
        return cluster.advice_for(2);
    };
    CHECK(advice_after(1h) == "NumNodes=3-3;");
    CHECK(advice_after(3h).empty());
}

} // namespace fathom::test
