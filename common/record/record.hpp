// A job's record: what Slurm knew of the job and its steps, and a section from each part.
#pragma once

#include "common/record/fpga_use.hpp"
#include "common/record/schedule_note.hpp"
#include "common/record/shmem_use.hpp"
#include "common/record/variance_report.hpp"
#include "common/time.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace fathom {

// Slurm's numbers for the steps that srun does not start.
inline constexpr std::uint32_t interactive_step = 0xfffffffa;
inline constexpr std::uint32_t batch_step = 0xfffffffb;
inline constexpr std::uint32_t extern_step = 0xfffffffc;

// One run of a job, as a node can tell it. Slurm reuses job ids, so times tell equal keys apart.
struct RunKey {
    std::uint32_t job_id = 0;
    std::uint32_t restarts = 0;
    std::uint32_t uid = 0;

    bool operator==(const RunKey&) const = default;
};

struct JobFacts {
    RunKey key;
    std::uint32_t array_job_id = 0; // 0: not in an array
    std::uint32_t array_task_id = 0;
    std::uint32_t het_job_id = 0; // 0: not heterogeneous
    std::uint32_t het_job_offset = 0;
    std::string name;
    std::string user;
    std::string account;
    std::string partition;
    std::string qos;
    std::string state;   // as sacct spells it
    int wait_status = 0; // as from wait(2)
    Timestamp submit;
    std::optional<Timestamp> eligible;
    std::optional<Timestamp> start;
    std::optional<Timestamp> end;
    std::optional<Seconds> time_limit;
    std::string node_list;
    std::uint32_t node_count = 0;
    std::uint32_t cpu_count = 0;
    std::string requested_tres;
    std::string allocated_tres;
    std::uint32_t gid = 0;
    std::string cluster;
    std::string work_folder;
    std::string array_tasks; // "3-9%2", for the tasks of an array that have not started
    int derived_wait_status = 0;
    Seconds suspended{};

    // Some releases of Slurm give a start to a job that is cancelled in the queue.
    [[nodiscard]] bool has_run() const { return start && !node_list.empty(); }
};

struct StepFacts {
    std::uint32_t step_id = 0;
    std::string name;
    std::string state;
    int wait_status = 0;
    Timestamp start;
    std::optional<Timestamp> end;
    std::string node_list;
    std::uint32_t node_count = 0;
    std::uint32_t cpu_count = 0;
    std::uint32_t task_count = 0;
    std::string allocated_tres;
    Seconds suspended{};
};

// What has been heard of a step so far. Pieces arrive in any order, and some arrive twice.
struct StepProgress {
    bool controller_started = false;
    bool controller_ended = false;
    std::optional<Timestamp> first_node_start;
    bool wants_profiles = false;
    bool has_all_profiles = false;
};

struct StepRecord {
    StepFacts facts;
    std::optional<VarianceReport> variance;
    std::optional<ShmemUse> shmem;
    StepProgress progress;
};

struct JobRecord {
    JobFacts facts;
    std::vector<StepRecord> steps;
    std::optional<ScheduleNote> schedule;
    std::vector<FpgaUse> boards;  // one for each stay on a board
    std::string name;             // tells this run from every other in the store
    bool from_controller = false; // otherwise `facts` holds only what the steps reveal
    bool has_details = false;     // regions and heat maps, which the store keeps apart
};

} // namespace fathom
