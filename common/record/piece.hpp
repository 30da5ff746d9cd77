// The pieces that hosts send to the store, and that are merged into records there.
#pragma once

#include "common/record/record.hpp"

namespace fathom {

// What slurmstepd vouches for.
struct StepOnNode {
    RunKey job;
    std::uint32_t step_id = 0;
    std::string node;
    std::uint32_t node_index = 0; // among the step's nodes
    std::uint32_t node_count = 0;
    std::uint32_t task_count = 0; // on all nodes
    bool wants_variance = false;
    bool wants_shmem = false;
};

// What the libraries in a step measured on one node.
struct NodeProfile {
    std::string node;
    bool complete = false; // the step has ended there
    std::string variance;  // from variance::collect_profile
    std::optional<ShmemUse> shmem;
};

// A step as one of its nodes saw it.
struct NodeStep {
    StepOnNode place;
    StepFacts facts;
    std::string job_name;
    std::optional<NodeProfile> profile;
};

// What another store's merger made of a step's profiles.
struct StepResults {
    std::uint32_t step_id = 0;
    std::optional<VarianceReport> variance;
    std::optional<ShmemUse> shmem;
    bool has_all_profiles = false;
};

// Holds one of `facts`, `step`, `node_step`, `board` and `results`.
struct Piece {
    RunKey job;
    Timestamp time; // a moment of the run, to tell it from others with the same job id
    std::optional<JobFacts> facts;
    std::optional<ScheduleNote> schedule;
    std::optional<StepFacts> step;
    std::optional<NodeStep> node_step;
    std::optional<FpgaUse> board;
    std::optional<StepResults> results;
    std::optional<Timestamp> submit; // with `step`: names the run whatever the clock has done
};

inline Piece piece_of(NodeStep step) {
    return {.job = step.place.job, .time = step.facts.start, .node_step = std::move(step)};
}

} // namespace fathom
