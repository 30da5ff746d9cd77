// What Slurm tells the planner, whether it is the real one or the simulated one: the machine, and
// the jobs that have changed since the last view.
#pragma once

#include "common/time.hpp"
#include "select/resources.hpp"

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fathom::live {

using select::Amount;
using select::NodeIndex;

// What is counted: a position in Machine::kinds, which only grows.
using Kind = std::uint32_t;
inline constexpr Kind node_kind = 0;
inline constexpr Kind cpu_kind = 1;
inline constexpr Kind memory_kind = 2;

inline constexpr NodeIndex no_node = UINT32_MAX;
inline constexpr std::uint32_t no_share = UINT32_MAX;

// An amount on one node, or with no_node in all: a request, a license, a burst buffer.
struct Use {
    Kind kind = 0;
    NodeIndex node = no_node;
    Amount amount = 0;

    bool operator==(const Use&) const = default;
};

inline Amount total_of(std::span<const Use> uses, Kind kind) {
    Amount total = 0;
    for (const Use& use : uses) {
        total += use.kind == kind ? use.amount : 0;
    }
    return total;
}

struct NodeView {
    bool usable = true;       // up, and neither drained nor reserved
    std::uint64_t weight = 0; // Slurm takes the lowest first: by power state, then by Weight=

    bool operator==(const NodeView&) const = default;
};

struct PartitionView {
    std::string name;
    std::vector<NodeIndex> nodes; // ascending
    std::uint16_t tier = 0;
    bool managed = true; // fathom_partitions includes it

    bool operator==(const PartitionView&) const = default;
};

struct Machine {
    std::vector<std::string> kinds{"node", "cpu", "mem"};
    std::vector<Use> capacities;
    std::vector<NodeView> nodes;
    std::vector<PartitionView> partitions; // it only grows
    bool has_topology = false;             // it bears on which nodes go together

    bool operator==(const Machine&) const = default;
};

// An account or a user in the tree of fair share. One with Fairshare=parent is its parent here.
struct ShareView {
    std::uint32_t parent = no_share; // a position in View::shares
    double share = 0;                // its part of its own and its siblings' shares, from 0 to 1
    double usage = 0;                // decayed, with that of all below it
    double factor = 0;               // of a user: the fair-share factor, from 0 to 1
};

// The parts of a priority that are the site's decision: all but age, size and fair share. TRES
// weights on CPUs, memory and nodes count as size. Each is as it goes into the sum.
struct Standing {
    enum Factor { qos, partition, association, site, nice, gres, licenses, count };
    std::array<double, count> parts{};

    bool operator==(const Standing&) const = default;
};

inline constexpr std::uint32_t no_term = UINT32_MAX;

// What only forecasts and advice need of a job.
struct Terms {
    std::uint32_t association = no_term; // this and the next two are Slurm's ids
    std::uint32_t qos = no_term;
    std::uint32_t reservation = no_term;
    std::uint32_t constraint = no_term; // the same for jobs that may use the same nodes

    std::uint32_t memory = 0; // in MiB, if the user has named an amount
    bool is_memory_per_cpu = false;
    bool is_resizable = false; // its size is a number of nodes, and all else follows from that
    Seconds least_limit{};     // --time-min

    bool operator==(const Terms&) const = default;
};

struct JobView {
    std::uint32_t id = 0;
    std::uint32_t array_id = 0;
    std::uint32_t het_id = 0;
    std::uint32_t tasks = 1; // of an array: how many Slurm would let start
    std::uint32_t user = 0;
    std::uint32_t partition = 0; // a position in Machine::partitions
    std::uint64_t name_hash = 0;
    Seconds limit{1};
    Timestamp submit;
    Timestamp eligible;
    Timestamp start;
    Timestamp end;
    Timestamp evaluated; // when one of Slurm's schedulers last came to it

    // Slurm's reason, if the job waits for anything but its turn and free resources. The text must
    // last for ever.
    std::string_view obstacle;

    std::uint32_t priority = 0;     // as stock Slurm has it
    std::uint32_t share = no_share; // its association: a position in View::shares
    Standing standing;

    // Each class of jobs that can be preempted has a bit. This job may preempt one whose `prey` is
    // among its `victims`.
    std::uint64_t prey = 0;
    std::uint64_t victims = 0;
    bool keeps_memory = false; // if it is preempted, since it is only suspended

    bool pinned = false;           // its priority is not Fathom's to change
    bool has_one_priority = false; // for all its partitions, as under priority/basic
    bool whole_nodes = false;      // it shares no node
    bool refused = false;          // Slurm tried it last, and found no room
    bool holds_buffer = false;     // its burst buffer is staged already
    bool stock_placement = false;  // it names its nodes, or asks for a range of them or a topology
    bool may_strand = false; // it is interactive, or has constraints that may leave it no choice

    // Its request divides into this many equal parts, each of which must fit on one node.
    std::uint32_t pieces = 1;
    bool packs = false; // they are tasks, and may share a node

    // If it asks for a range of nodes: its request is for the fewest, and grows up to so many.
    std::uint32_t most_nodes = 0;

    Terms terms;

    std::uint32_t first_use = 0;
    std::uint32_t use_count = 0;

    // Its `prey` if preemption takes this from it, and else 0.
    [[nodiscard]] std::uint64_t prey_for(Kind kind) const {
        return keeps_memory && kind == memory_kind ? 0 : prey;
    }

    bool operator==(const JobView&) const = default;
};

// Flat, so that copying jobs allocates nothing once the vectors have grown.
struct JobTable {
    std::vector<JobView> jobs;
    std::vector<Use> uses;

    [[nodiscard]] std::span<const Use> uses_of(const JobView& job) const {
        return std::span(uses).subspan(job.first_use, job.use_count);
    }

    // The job's uses are those from `first_use` to the end.
    JobView& add(const JobView& job, std::size_t first_use) {
        JobView& added = jobs.emplace_back(job);
        added.first_use = static_cast<std::uint32_t>(first_use);
        added.use_count = static_cast<std::uint32_t>(uses.size() - first_use);
        return added;
    }

    void clear() {
        jobs.clear();
        uses.clear();
    }
};

// A new stock priority of a pending job in one partition, where nothing else has changed.
struct Rank {
    std::uint32_t job_id = 0;
    std::uint32_t partition = 0;
    std::uint32_t priority = 0;
};

// The sender keeps one view, and brings it up to date for each pass.
struct View {
    Timestamp now;

    Machine machine;
    bool has_new_machine = true; // it may differ from the last view's

    // Empty if fair share has no weight. A position keeps its meaning until a view is whole.
    std::vector<ShareView> shares;
    double share_weight = 0; // its part of the weights of age, size and fair share
    Seconds half_life{};     // of usage; 0: it does not decay

    // What is told of a job replaces all that was known of its id, and telling it again does no
    // harm. The planner takes these in this order.
    bool is_whole = true;            // it forgets each job that this view does not tell of
    std::vector<std::uint32_t> gone; // neither pending nor running any more
    JobTable pending; // requests; a job is here once for each of its partitions, in a row
    JobTable running; // allocations
    std::vector<Rank> ranks;

    JobTable ended; // the requests of jobs that have run their course since the last view

    bool releasing = false; // a job has just ended, and its epilog still holds its nodes

    // After the planner has seen it.
    void forget_changes() {
        has_new_machine = false;
        is_whole = false;
        gone.clear();
        pending.clear();
        running.clear();
        ranks.clear();
        ended.clear();
    }
};

// A pending job's priority in one partition, in place of the stock one.
struct Lift {
    std::uint32_t job_id = 0;
    std::uint32_t partition = 0;
    std::uint32_t priority = 0;
    std::uint32_t stock = 0;

    bool operator==(const Lift&) const = default;
};

} // namespace fathom::live
