// Lifts under bf_min_prio_reserve and MinPrioThreshold.
#include "select/live/thresholds.hpp"
#include "tests/support/catch.hpp"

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

} // namespace fathom::test
