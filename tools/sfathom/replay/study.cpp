#include "tools/sfathom/replay/study.hpp"

#include "tools/sfathom/replay/progress_bar.hpp"

#include <deque>
#include <future>

namespace fathom::cli {
namespace {

struct Run {
    const Scenario* scenario = nullptr;
    simulation::Clock clock;
    std::future<Result<Outcome>> outcome;

    [[nodiscard]] double progress() const {
        const select::Workload& workload = scenario->trace.workload;
        const RealSeconds passed = clock.load(std::memory_order_relaxed) - workload.first_moment();
        return std::clamp(passed / std::max(span_of(workload), Seconds(1)), 0.0, 1.0);
    }
};

void await(const std::deque<Run>& runs) {
    const ProgressBar bar("Replaying");
    for (const Run& awaited : runs) {
        do {
            double sum = 0;
            for (const Run& run : runs) {
                sum += run.progress();
            }
            bar.show(sum / static_cast<double>(runs.size()));
        } while (awaited.outcome.wait_for(std::chrono::milliseconds(200)) !=
                 std::future_status::ready);
    }
}

std::string title_of(const Study& study, const Scenario& scenario, const std::string& policy) {
    std::string title = policy;
    if (study.manifest && policy == stock) {
        title = "stock";
    } else if (study.manifest && !study.compares && is_fathoms(policy) &&
               policy == study.base().policy) {
        title = "Fathom";
    }
    const auto number = &scenario - study.scenarios.data();
    return number > 0 ? fmt::format("{} +{}", title, number) : title;
}

} // namespace

bool is_fathoms(std::string_view policy) {
    return std::ranges::count(select::policy_kinds(), policy, &select::PolicyKind::name) > 0;
}

const Outcome* Study::find(std::string_view policy) const {
    const auto found = std::ranges::find_if(outcomes, [&](const Outcome& outcome) {
        return outcome.policy == policy && outcome.workload == &base().trace.workload;
    });
    return found != outcomes.end() ? &*found : nullptr;
}

Status simulate(Study& study) {
    const select::Trace& trace = study.base().trace;
    // A wrong policy or model must not have to wait for the other runs to end.
    for (const Scenario& scenario : study.scenarios) {
        for (const std::string& policy : scenario.runs) {
            if (const auto tried = simulation::replay({}, policy, scenario.options); !tried) {
                return failure_of(tried);
            }
        }
    }
    std::deque<Run> runs;
    for (const Scenario& scenario : study.scenarios) {
        for (const std::string& policy : scenario.runs) {
            Run& run = runs.emplace_back();
            run.scenario = &scenario;
            run.outcome = std::async(std::launch::async, [&] {
                const select::Workload& workload = scenario.trace.workload;
                return outcome_of(
                    workload, simulation::replay(workload, policy, scenario.options, &run.clock),
                    policy, &trace.workload.site);
            });
        }
    }
    await(runs);
    for (Run& run : runs) {
        auto outcome = run.outcome.get();
        if (!outcome) {
            return failure_of(outcome);
        }
        outcome->title = title_of(study, *run.scenario, outcome->policy);
        study.outcomes.push_back(std::move(*outcome));
    }
    if ((study.compares || study.manifest) && !trace.recorded_starts.empty()) {
        study.outcomes.push_back(*outcome_of(
            trace.workload, simulation::History{trace.recorded_starts}, std::string(as_recorded)));
    }
    return {};
}

} // namespace fathom::cli
