// All that a site has configured and that bears on who starts when.
#pragma once

#include "common/time.hpp"
#include "select/resources.hpp"

#include <optional>
#include <string>
#include <vector>

namespace fathom::select {

// The resource that whole GPUs and their shards draw on alike.
inline constexpr std::string_view gpu_part = "gpu-part";

// Stands for no position in one of a site's lists.
inline constexpr std::uint32_t none = UINT32_MAX;

struct Node {
    std::string name;
    Amounts capacity; // of each resource; one that no node has is a pool, like a license
    std::uint32_t weight = 1;
    std::vector<std::string> features;
};

enum class PreemptMode { off, requeue, cancel };

struct Partition {
    std::string name;
    std::vector<NodeIndex> nodes; // ascending
    std::uint16_t tier = 1;
    std::uint16_t job_factor = 1;
    std::optional<PreemptMode> preempt_mode; // none: the cluster's
    bool is_exclusive = false;               // OverSubscribe=EXCLUSIVE
    std::uint32_t qos = none;
    std::vector<double> billing; // of each resource; empty: a job is billed its first need
};

// What a set of running jobs may hold together, or one job alone.
struct Cap {
    std::optional<Amount> jobs;
    std::optional<Amount> nodes;
    Demand amounts; // of the resources that are limited, which may be to 0
};

struct Qos {
    std::string name;
    std::uint32_t priority = 0;
    double usage_factor = 1;
    std::vector<std::uint32_t> preempts;     // positions in Site::qos
    std::optional<PreemptMode> preempt_mode; // none: the cluster's
    bool no_reserve = false;                 // Flags=NoReserve
    bool overrides_partition = false;        // Flags=OverPartQOS
    Cap group;
    Cap each_account;
    Cap each_user;
    Cap each_job;
};

// An account, or a user in one. A parent comes before its children, and the root first.
struct Association {
    std::string account;
    std::string user; // empty: the account itself
    std::uint32_t parent = none;
    std::optional<std::uint32_t> shares = 1; // none: Fairshare=parent
    std::uint32_t priority = 0;
    double usage = 0; // RawUsage when the trace begins
    Cap group;
    Cap own;      // MaxJobs, already inherited
    Cap each_job; // MaxTRES, already inherited

    // For the jobs of a trace to find their place.
    std::string partition;            // empty: any
    std::uint32_t default_qos = none; // already inherited
    bool is_default = false;          // of its user
};

// Nodes that only the jobs which name the reservation may use.
struct AdvanceReservation {
    std::string name;
    Timestamp start;
    Timestamp end;
    std::vector<NodeIndex> nodes;
};

struct PrioritySettings {
    bool is_multifactor = true;
    double age_weight = 0;
    double association_weight = 0;
    double fair_share_weight = 0;
    double size_weight = 0;
    double partition_weight = 0;
    double qos_weight = 0;
    std::vector<double> tres_weights; // of each resource, or empty
    Seconds max_age = std::chrono::days(7);
    Seconds half_life = std::chrono::days(7); // 0: no decay
    Seconds period = std::chrono::minutes(5);
    Seconds reset_period{}; // 0: never
    double dampening = 1;
    bool favors_small = false;
    bool is_small_relative_to_time = false;
    bool is_fair_tree = true;
    bool is_depth_oblivious = false;
    bool bills_largest = false; // MAX_TRES
    bool only_increases = false;
    bool normalizes_association = true;
    bool normalizes_partition = true;
    bool normalizes_qos = true;
    bool normalizes_tres = true;
};

// SchedulerType and SchedulerParameters, under Slurm's names.
struct SchedulerSettings {
    bool backfills = true;
    std::size_t default_queue_depth = 100;
    std::size_t partition_job_depth = 0; // here and below, 0 is no limit
    Seconds sched_interval{60};
    Seconds bf_interval{30}; // 0: at each event
    Seconds bf_resolution{60};
    std::optional<Seconds> bf_window; // none: it covers every plan
    std::size_t bf_max_job_test = 500;
    std::size_t bf_max_job_user = 0;
    std::size_t bf_max_job_part = 0;
    std::size_t bf_max_job_assoc = 0;
    std::size_t bf_max_job_start = 0;
    std::size_t bf_job_part_count_reserve = 0;
    Seconds bf_min_age_reserve{};
    std::uint32_t bf_min_prio_reserve = 0;
    bool bf_licenses = true;
    bool assoc_limit_stop = false;
};

enum class PreemptType { none, partition, qos };

struct PreemptSettings {
    PreemptType type = PreemptType::none;
    PreemptMode mode = PreemptMode::off;
    bool youngest_first = false;
};

struct Site {
    std::vector<Resource> resources; // under the names that resource_name() gives
    std::vector<Node> nodes;         // without any, every resource is one pool
    std::vector<Partition> partitions;
    std::vector<Qos> qos;
    std::vector<Association> associations;
    std::vector<AdvanceReservation> reservations;
    std::uint32_t default_partition = none;

    // Shards and MPS are parts of GPUs. One unit of each resource here takes so much of gpu_part.
    Demand gpu_parts;

    PrioritySettings priority;
    SchedulerSettings scheduler;
    PreemptSettings preemption;
    bool enforces_limits = true;
    std::vector<std::string> managed; // fathom_partitions

    std::string scheduler_parameters;     // as written, for the fathom_* among them
    std::vector<std::string> named_pools; // by --capacity, so a trace that lacks one is a mistake
    std::vector<std::string> unmodelled;  // settings that bear on scheduling, and are left out
};

} // namespace fathom::select
