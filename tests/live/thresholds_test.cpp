// Lifts under bf_min_prio_reserve and MinPrioThreshold.
#include "select/live/thresholds.hpp"
#include "tests/live/cluster_view.hpp"
#include "tests/support/catch.hpp"

#include <random>

namespace fathom::test {

TEST_CASE("lifts keep their order below a threshold, and those above it stay") {
    using Lifts = std::vector<live::Lift>;
    const Lifts lifts{{1, 0, 204, 50}, {2, 0, 203, 150}, {3, 0, 202, 60}, {4, 0, 201, 40}};
    CHECK(live::below_thresholds(lifts, [](std::uint32_t) { return 0U; }) == lifts);
    const Lifts lowered{{1, 0, 99, 50}, {2, 0, 203, 150}, {3, 0, 98, 60}, {4, 0, 97, 40}};
    CHECK(live::below_thresholds(lifts, [](std::uint32_t) { return 100U; }) == lowered);
    // Job 4 must not pass job 1 for having no threshold of its own.
    CHECK(live::below_thresholds(lifts, [](std::uint32_t id) { return id == 1 ? 100U : 0U; }) ==
          lowered);
}

TEST_CASE("in any queue and under any threshold, no job passes one that is ahead of it") {
    std::mt19937 random(11); // NOLINT(bugprone-random-generator-seed): a failure must repeat
    for (int round = 0; round < 300; ++round) {
        Cluster cluster;
        cluster.run(1000, {0, 1});
        for (std::uint32_t id = 1; id <= 16; ++id) {
            live::JobView& job = cluster.submit(id, 1 + random() % 16, 1 + random() % 600);
            job.priority = 1 + random() % 30;
            job.standing.parts.at(random() % 2) = static_cast<double>(random() % 3);
            job.pinned = random() % 16 == 0;
            job.obstacle = random() % 6 == 0 ? "Dependency" : "";
            job.het_id = id <= 3 ? 1 : 0;
            job.eligible -= std::chrono::minutes(random() % 70);
        }
        cluster.queue();
        const std::uint32_t threshold = random() % 30;
        const auto lifts = live::below_thresholds(cluster.outcome.lifts, [&](std::uint32_t id) {
            return id % 4 == 0 ? threshold / 2 : threshold;
        });
        const auto lifted = [&](const live::JobView& job) {
            const auto lift = std::ranges::find(lifts, job.id, &live::Lift::job_id);
            return lift != lifts.end() ? lift->priority : job.priority;
        };
        bool is_kept = true;
        for (const live::JobView& high : cluster.view.pending.jobs) {
            for (const live::JobView& low : cluster.view.pending.jobs) {
                const bool is_ahead = high.standing.parts[0] > low.standing.parts[0] ||
                                      high.standing.parts[1] > low.standing.parts[1];
                if (is_ahead &&
                    std::pair(high.priority, low.id) > std::pair(low.priority, high.id)) {
                    is_kept = is_kept &&
                              std::pair(lifted(high), low.id) > std::pair(lifted(low), high.id);
                }
            }
        }
        CAPTURE(round);
        REQUIRE(is_kept);
    }
}

} // namespace fathom::test
