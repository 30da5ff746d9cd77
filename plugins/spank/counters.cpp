// --variance: tells the probe of each task which hardware events to count.
#include "common/files.hpp"
#include "common/installation.hpp"
#include "common/process.hpp"
#include "common/text.hpp"
#include "plugins/spank/feature.hpp"
#include "spank/variance/counters/plan.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace fathom::spank {
namespace {

bool kernel_counts_instructions() {
    perf_event_attr event{.type = PERF_TYPE_HARDWARE,
                          .size = PERF_ATTR_SIZE_VER0,
                          .config = PERF_COUNT_HW_INSTRUCTIONS};
    event.disabled = 1;
    event.exclude_kernel = 1;
    event.exclude_hv = 1;
    const Descriptor counter(
        static_cast<int>(::syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
    return counter.get() >= 0;
}

// In a program of its own, as the user and on the task's CPUs: PAPI must stay out of slurmstepd.
Status plan_counters(Step& step) {
    step.unset(variance::plan_variable);
    const auto list = step.get(variance::events_variable);
    if (!step.wants_variance || (list ? list == "off" : !kernel_counts_instructions())) {
        return {};
    }
    std::vector<std::string> command{library_folder() / "variance-events"};
    if (list) {
        command.push_back(*list);
    }
    const auto answer = output_of(command);
    const std::string text = answer ? *answer : "\n" + answer.error().message;
    const auto [plan, remarks] = split_once(text, '\n');
    if (!plan.empty()) {
        step.set(variance::plan_variable, std::string(plan));
    }
    // A job that asked for nothing keeps its output as it is.
    if (list && user_chose("variance") && step.get("SLURM_PROCID") == "0") {
        for (const std::string_view remark : split(remarks, "\n")) {
            tell_user(fmt::format("{}: {}", variance::events_variable, remark));
        }
    }
    return {};
}

const Registration counters_registration({.order = Order::variance, .begin_task = plan_counters});

} // namespace
} // namespace fathom::spank
