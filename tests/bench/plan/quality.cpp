// plan_quality WORKLOAD [CAPACITY [ARRIVALS]]: replays a trace, or the generated site of that
// number. Prints plan's figures as ratios to EASY's (mean wait, slowdown, 99th percentile, longest
// wait, wait of the widest jobs, wait by area, utilisation), then the jobs a second of EASY and of
// plan.
//
// plan_quality stranding: prints the GPU-hours that backfill and plan strand on a mixed partition.
#include "common/text.hpp"
#include "select/mrsch/generator.hpp"
#include "select/simulation/figures.hpp"
#include "select/traces/trace.hpp"
#include "tests/plan/mixed_partition.hpp"

#include <fmt/format.h>

namespace {

using namespace fathom;
using namespace fathom::select;

template <typename Value>
Value or_exit(Result<Value> result) {
    if (!result) {
        fmt::print(stderr, "{}\n", result.error().message);
        std::exit(1);
    }
    return std::move(*result);
}

Schedule schedule_of(const Workload& workload, std::string_view policy) {
    return or_exit(replay(workload, *or_exit(make_policy(policy, {}))));
}

Result<Trace> load(std::string_view name, std::string_view capacity) {
    if (const auto seed = parse_number<std::uint64_t>(name)) {
        return Trace{generate_workload(*seed, 10'000)};
    }
    Machine machine;
    return add_pools(machine, capacity).and_then([&] { return read_trace(name, machine); });
}

struct Outcome {
    std::array<double, 7> figures;
    double jobs_a_second;
};

Outcome measure(const Workload& workload, std::string_view policy) {
    const auto began = std::chrono::steady_clock::now();
    const Schedule schedule = schedule_of(workload, policy);
    const RealSeconds took = std::chrono::steady_clock::now() - began;
    const Figures figures = figures_of(workload, schedule);
    return {{figures.all.mean.count(), figures.all.slowdown, RealSeconds(figures.all.p99).count(),
             RealSeconds(figures.all.longest).count(), figures.widest_wait.count(),
             figures.wait_by_area.count(), figures.dominant_utilisation},
            static_cast<double>(workload.jobs.size()) / took.count()};
}

void print_stranding() {
    const Workload workload = test::mixed_partition(2, 20'000);
    const auto idle = [&](std::string_view policy) {
        return test::gpu_hours_idle_while_wanted(workload, schedule_of(workload, policy));
    };
    fmt::print("{:.0f} {:.0f}\n", idle("backfill"), idle("plan"));
}

} // namespace

int main(int count, char** words) {
    const auto word = [&](int index, std::string_view otherwise) {
        return index < count ? words[index] : otherwise;
    };
    if (word(1, "") == "stranding") {
        print_stranding();
        return 0;
    }
    Trace trace = or_exit(load(word(1, "0"), word(2, "")));
    scale_arrivals(trace, parse_number<double>(word(3, "1")).value_or(1));
    const Outcome easy = measure(trace.workload, "easy");
    const Outcome plan = measure(trace.workload, "plan");
    for (std::size_t index = 0; index < easy.figures.size(); ++index) {
        fmt::print("{:.4f} ",
                   easy.figures[index] > 0 ? plan.figures[index] / easy.figures[index] : 1);
    }
    fmt::print("{:.0f} {:.0f}\n", easy.jobs_a_second, plan.jobs_a_second);
}
