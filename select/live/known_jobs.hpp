// The machine and its jobs as all views so far have told them, in the terms that a policy plans
// with. Taking in a view costs in proportion to what has changed.
#pragma once

#include "select/live/attempt.hpp"
#include "select/live/pools.hpp"
#include "select/placement/node_table.hpp"

#include <unordered_map>

namespace fathom::live {

struct KnownJob;

// A running job, or a pending one in one of its partitions.
struct Entry {
    KnownJob* owner = nullptr; // null once it has left the queue
    std::uint64_t rank = 0;    // PriorityTier and priority in one
    double size = 0;           // its largest part of any pool, with all its tasks
    std::uint32_t domain = 0;
    bool needs_cluster_pool = false;
    select::Job job;
    JobView view;
    std::vector<Use> uses;
};

struct KnownJob {
    std::vector<Entry> entries;
    Attempt attempt;
    bool is_running = false;
};

class KnownJobs {
public:
    void observe(const View& view);

    [[nodiscard]] const Machine& machine() const { return machine_; }
    [[nodiscard]] const Pools& pools() const { return pools_; }
    [[nodiscard]] const NodeTable& nodes() const { return nodes_; }
    NodeTable& nodes() { return nodes_; }
    [[nodiscard]] const Clock& clock() const { return clock_; }
    void count_decision() { ++clock_.decisions; }

    // In Slurm's order.
    std::span<Entry* const> queue();
    [[nodiscard]] std::span<const select::RunningJob> running() const { return running_; }

    [[nodiscard]] const KnownJob* find(std::uint32_t id) const;
    KnownJob* find(std::uint32_t id);

    // The entry's demand ends with a need that lasts only until the next view or decision.
    void note_misfit(Entry& entry) { misfits_.push_back(&entry); }
    void clear_misfits();

    // All of a job but its tier and handicap.
    void describe(select::Job& job, const JobView& view, std::span<const Use> request) const;

private:
    [[nodiscard]] bool is_on_machine(const JobView& job, std::span<const Use> uses) const;
    bool note_preemptors(const JobTable& table);
    void rebuild();
    void enter(Entry& entry);
    void leave(Entry& entry);
    void forget(KnownJob& job);
    void tell(std::span<const JobView> views, const JobTable& table, bool is_running);
    void take_running(const JobTable& table);
    void take_rank(const Rank& rank);
    void sort_running();
    void set_priority(Entry& entry, std::uint32_t priority);

    Machine machine_;
    std::vector<Access> preemptors_;
    Pools pools_;
    NodeTable nodes_;
    Clock clock_;

    std::unordered_map<std::uint32_t, KnownJob> jobs_;
    std::vector<select::RunningJob> running_;
    bool is_running_sorted_ = true;
    std::vector<Entry*> misfits_;
    std::vector<Entry*> queue_;
    std::size_t sorted_ = 0;               // of the queue's first entries, so many are in order
    std::vector<std::vector<Entry>> left_; // kept until the queue no longer points to them
};

} // namespace fathom::live
