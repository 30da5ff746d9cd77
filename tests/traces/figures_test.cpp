// The figures of a history, on one that is worked out on paper.
#include "select/simulation/figures.hpp"
#include "tests/traces/reading.hpp"

namespace fathom::test {
namespace {

std::string groups_in(const std::vector<simulation::Waits>& groups) {
    std::string text;
    for (const simulation::Waits& group : groups) {
        text += fmt::format("{} {} {:g} {};", group.label, group.jobs, group.mean.count(),
                            group.preemptions);
    }
    return text;
}

TEST_CASE("a requeued job's wait leaves out the time that it ran, and a cancelled job ends early") {
    const auto trace = trace_of("job,submit,runtime,limit,user,account,partition,qos,cpu\n"
                                "requeued,0,100,100,u,a,p,low,1\ncancelled,0,100,100,v,a,q,low,1\n"
                                "urgent,30,50,50,u,b,q,high,2\nlast,200,1,1,u,a,,low,1\n",
                                pools("cpu=2"));
    const auto at = [](int second) { return Timestamp(Seconds(second)); };
    const simulation::History history{{at(80), at(10), at(30), at(200)},
                                      {{0, at(0), at(30)}, {1, at(10), at(30)}}};
    const auto fates = fates_of(trace->workload, history);
    CHECK(fates.at(0).wait == Seconds(50));
    CHECK(fates.at(0).runtime == Seconds(100));
    CHECK(fates.at(1).wait == Seconds(10));
    CHECK(fates.at(1).runtime == Seconds(20));

    const simulation::Figures figures = figures_of(trace->workload, history);
    CHECK(figures.all.preemptions == 2);
    CHECK(figures.utilisation.at(0) == Approx((30 + 100 + 20 + 2 * 50) / 400.0));
    CHECK(groups_in(figures.by_account) == "a 3 20 2;b 1 0 0;");
    CHECK(groups_in(figures.by_partition) == "q 2 5 1;(unknown) 1 0 0;p 1 50 1;");
    CHECK(groups_in(figures.by_qos) == "low 3 20 2;high 1 0 0;");
}

} // namespace
} // namespace fathom::test
