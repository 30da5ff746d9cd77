// What a record comes to: its ids as sacct spells them, and its steps summed up.
#include "common/record/digest.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace fathom {

std::string job_label(const JobFacts& job) {
    if (!job.array_tasks.empty()) {
        return fmt::format("{}_[{}]", job.array_job_id, job.array_tasks);
    }
    if (job.array_job_id != 0) {
        return fmt::format("{}_{}", job.array_job_id, job.array_task_id);
    }
    if (job.het_job_id != 0) {
        return fmt::format("{}+{}", job.het_job_id, job.het_job_offset);
    }
    return std::to_string(job.key.job_id);
}

std::string step_label(std::uint32_t step_id) {
    switch (step_id) {
    case batch_step:
        return "batch";
    case extern_step:
        return "extern";
    case interactive_step:
        return "interactive";
    default:
        return std::to_string(step_id);
    }
}

bool is_profiled(const StepRecord& step) {
    return step.variance && step.variance->not_profiled.empty();
}

double VarianceDigest::percent_of_observed(RealSeconds part) const {
    return observed > RealSeconds() ? 100 * part / observed : 0;
}

std::optional<VarianceDigest> variance_of(std::span<const StepRecord> steps) {
    VarianceDigest sum;
    for (const StepRecord& step : steps) {
        if (!is_profiled(step)) {
            continue;
        }
        sum.observed += step.variance->observed;
        sum.covered += step.variance->covered;
        sum.lost += step.variance->lost;
        sum.partial = sum.partial || step.variance->partial;
        if (sum.worst == nullptr || step.variance->lost > sum.worst->variance->lost) {
            sum.worst = &step;
        }
    }
    return sum.worst != nullptr ? std::optional(sum) : std::nullopt;
}

std::optional<std::uint32_t> contexts_of(std::span<const StepRecord> steps) {
    std::optional<std::uint32_t> most;
    for (const StepRecord& step : steps) {
        if (step.shmem && !step.shmem->implementation.empty()) {
            most = std::max(most.value_or(0), step.shmem->contexts);
        }
    }
    return most;
}

std::vector<FpgaUse> boards_by_node(const JobRecord& record) {
    std::vector<FpgaUse> nodes;
    for (const FpgaUse& stay : record.boards) {
        const auto place = std::ranges::lower_bound(nodes, stay.node, {}, &FpgaUse::node);
        if (place == nodes.end() || place->node != stay.node) {
            nodes.insert(place, stay);
        } else {
            add_use(*place, stay);
        }
    }
    return nodes;
}

std::optional<FpgaUse> board_use_of(const JobRecord& record) {
    std::optional<FpgaUse> sum;
    for (const FpgaUse& use : boards_by_node(record)) {
        if (sum) {
            const std::uint32_t slots = sum->slots + use.slots;
            add_use(*sum, use);
            sum->slots = slots;
        } else {
            sum = use;
        }
    }
    return sum;
}

std::optional<Seconds> wait_of(const JobFacts& job) {
    if (!job.eligible) {
        return std::nullopt;
    }
    return elapsed(job.eligible, job.start ? job.start : job.end, {});
}

Seconds elapsed(std::optional<Timestamp> start, std::optional<Timestamp> end, Seconds suspended) {
    return start ? std::max(Seconds(), (end ? *end : now()) - *start - suspended) : Seconds();
}

} // namespace fathom
