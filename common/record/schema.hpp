// The fields of everything that is stored, in the order of the format. A new field goes at the end
// of its list and needs no new version: old files read as if it had its default.
#pragma once

#include "common/record/codec.hpp"
#include "common/record/frames.hpp"
#include "common/record/piece.hpp"

namespace fathom {

FATHOM_FIELDS(RunKey, it.job_id, it.restarts, it.uid)
FATHOM_FIELDS(JobFacts, it.key, it.array_job_id, it.array_task_id, it.het_job_id, it.het_job_offset,
              it.name, it.user, it.account, it.partition, it.qos, it.state, it.wait_status,
              it.submit, it.eligible, it.start, it.end, it.time_limit, it.node_list, it.node_count,
              it.cpu_count, it.requested_tres, it.allocated_tres, it.gid, it.cluster,
              it.work_folder, it.array_tasks, it.derived_wait_status, it.suspended)
FATHOM_FIELDS(StepFacts, it.step_id, it.name, it.state, it.wait_status, it.start, it.end,
              it.node_list, it.node_count, it.cpu_count, it.task_count, it.allocated_tres,
              it.suspended)
FATHOM_FIELDS(StepProgress, it.controller_started, it.controller_ended, it.first_node_start,
              it.wants_profiles, it.has_all_profiles)
FATHOM_FIELDS(WaitSpell, it.reason, it.length)
FATHOM_FIELDS(Passes, it.by_priority, it.by_plan, it.by_backfill)
FATHOM_FIELDS(ScheduleNote, it.mode, it.policy, it.waits, it.predicted_runtime, it.advised_start,
              it.expected_start, it.expected_from, it.expected_by, it.passes)
FATHOM_FIELDS(HeatMap, it.activity, it.ranks_per_row, it.columns, it.column_width, it.cells)
FATHOM_FIELDS(SlowRegion, it.activity, it.first_rank, it.last_rank, it.begin, it.end, it.lost,
              it.cause, it.evidence, it.culprit_rank, it.node, it.place, it.call_site)
FATHOM_FIELDS(NodeLoss, it.node, it.observed, it.lost)
FATHOM_FIELDS(VarianceReport, it.not_profiled, it.partial, it.tier, it.ranks, it.observed,
              it.covered, it.lost, it.cause, it.culprit_rank, it.culprit_node, it.nodes, it.regions,
              it.heat_maps, it.advice)
FATHOM_FIELDS(ShmemUse, it.implementation, it.pes, it.contexts, it.threads, it.direct,
              it.heap_bytes, it.direct_operations, it.network_operations, it.notes, it.advice)
FATHOM_FIELDS(FpgaUse, it.node, it.board, it.mode, it.slots, it.board_slots, it.held, it.busy,
              it.waited, it.borrowed, it.peak_memory_bytes, it.memory_quota_bytes, it.reloads,
              it.energy_joules, it.bypassed, it.advice)
FATHOM_FIELDS(StepRecord, it.facts, it.variance, it.shmem, it.progress)
FATHOM_FIELDS(JobRecord, it.facts, it.steps, it.schedule, it.boards, it.name, it.from_controller,
              it.has_details)
FATHOM_FIELDS(StepOnNode, it.job, it.step_id, it.node, it.node_index, it.node_count, it.task_count,
              it.wants_variance, it.wants_shmem)
FATHOM_FIELDS(NodeProfile, it.node, it.complete, it.variance, it.shmem)
FATHOM_FIELDS(NodeStep, it.place, it.facts, it.job_name, it.profile)
FATHOM_FIELDS(StepResults, it.step_id, it.variance, it.shmem, it.has_all_profiles)
FATHOM_FIELDS(Piece, it.job, it.time, it.facts, it.schedule, it.step, it.node_step, it.board,
              it.results, it.submit)

// Collects the values in a run of frames.
template <typename Value>
FrameReader into(std::vector<Value>& values) {
    return [&](std::string_view body) {
        auto value = decode<Value>(body);
        if (value) {
            values.push_back(std::move(*value));
        }
        return value.has_value();
    };
}

// The value in a file that holds just one.
template <typename Value>
std::optional<Value> only_value(std::string_view bytes) {
    std::vector<Value> values;
    read_frames(bytes, {}, into(values), [](const std::string&) {});
    return values.size() == 1 ? std::optional(std::move(values.front())) : std::nullopt;
}

} // namespace fathom
