// The plan of events that the probe finds in its environment, and the kernel's page for an event.
#include "spank/variance/counters/plan.hpp"
#include "spank/variance/probe/counter_page.hpp"
#include "tests/support/catch.hpp"

namespace fathom::variance {
namespace {

const std::string sound_plan = "7,0,5,6,1000000,0,1,0,0,"
                               "1,2,6,-250000,4,18446744073709551615,8,9,"
                               "2,6,6,1000000,0,0,0,0,";

TEST_CASE("a plan gives each stage its events") {
    Plan plan;
    REQUIRE(parse_plan(sound_plan, 7, plan));
    REQUIRE(plan[1].size == 1);
    const PlannedEvent& event = plan[1].slots[0];
    CHECK(static_cast<Stall>(event.quantity) == Stall::backend);
    CHECK(event.excluded == (PlannedEvent::kernel | PlannedEvent::hypervisor));
    CHECK(event.weight == -250000);
    CHECK(event.type == PERF_TYPE_RAW);
    CHECK(event.config == std::array<std::uint64_t, 3>{UINT64_MAX, 8, 9});
}

TEST_CASE("a plan that is cut short, out of range, too long or for another machine is refused") {
    Plan plan;
    CHECK(!parse_plan(sound_plan, 8, plan));
    for (std::size_t size = 0; size < sound_plan.size(); ++size) {
        CHECK(!parse_plan(sound_plan.substr(0, size), 7, plan));
    }
    for (const char* event :
         {"3,5,0,1,0,0,0,0,", "0,7,0,1,0,0,0,0,", "-1,5,0,1,0,0,0,0,", "0,5,0,1,4294967296,0,0,0,",
          "0,5,0,nan,0,0,0,0,", "0,5,0,1,,0,0,0,"}) {
        CHECK(!parse_plan(sound_plan + event, 7, plan));
    }
    std::string growing = sound_plan;
    for (std::size_t events = 2; events <= most_events_of_a_stage + 1; ++events) {
        growing += "0,5,0,1,0,0,0,0,";
        CHECK(parse_plan(growing, 7, plan) == (events <= most_events_of_a_stage));
    }
}

TEST_CASE("a counter that the kernel moves while it is read is read again") {
    perf_event_mmap_page page{.index = 1, .offset = 1000};
    page.cap_user_rdpmc = 1;
    page.pmc_width = 48;
    const PageReading reading = read_page(page, [&](std::uint32_t index) -> std::uint64_t {
        if (index == 0) {
            page.lock += 2;
            page.index = 4;
            page.offset = 5000;
            return 123;
        }
        CHECK(index == 3);
        return (1ULL << 48) - 10;
    });
    CHECK(reading.is_counting);
    CHECK(reading.count == 4990);
}

} // namespace
} // namespace fathom::variance
