// The simulated slurmctld: its jobs and nodes, and how a job starts, ends or is preempted.
#pragma once

#include "select/simulation/limits.hpp"
#include "select/simulation/multifactor.hpp"
#include "select/simulation/outset.hpp"
#include "select/simulation/queue.hpp"
#include "select/simulation/replay.hpp"

#include <deque>
#include <queue>

namespace fathom::simulation {

// A requeued job waits until the credential of its last run has expired.
inline constexpr Seconds requeue_delay{121};

// What a select plugin hears of, and has a say in.
class Plugin {
public:
    virtual ~Plugin() = default;

    virtual void on_pending(const Job& /*job*/) {}
    virtual void on_priority(const Job& /*job*/) {}
    virtual void on_start(const Job& /*job*/) {}
    virtual void on_end(const Job& /*job*/, bool /*ran_its_course*/) {}
    virtual void on_refusal(const Job& /*job*/) {}
    virtual void on_reservations_changed() {}

    // Nodes to start the job on now.
    virtual bool choose(const Job& job, const Nodes& nodes, const NodeSet& usable, Parts& parts) {
        return nodes.select(job.request, usable, parts);
    }

    // Takes out the nodes that the backfill scheduler should not plan the job on.
    virtual void narrow(const Job& /*job*/, NodeSet& /*usable*/) {}
};

class Controller {
public:
    // The workload must have a job. It and the outset must outlive this.
    explicit Controller(const select::Workload& workload, const Outset* outset = nullptr);

    // Goes on from where the other is, with no plugin and no lifts. The other must outlive it.
    void branch_from(const Controller& trunk);

    void load(Plugin& plugin) { plugin_ = &plugin; }

    [[nodiscard]] Timestamp now() const { return now_; }
    [[nodiscard]] const select::Site& site() const { return workload_->site; }
    [[nodiscard]] const Requests& requests() const { return requests_; }
    [[nodiscard]] const Multifactor& multifactor() const { return multifactor_; }
    [[nodiscard]] const Nodes& nodes() const { return nodes_; }
    [[nodiscard]] Plugin& plugin() const { return *plugin_; }
    Queue& queue() { return queue_; }
    [[nodiscard]] Job* find(select::JobId id) const { return by_id_[id]; } // pending or running
    [[nodiscard]] bool has_jobs_of_no_partition() const {
        return std::ranges::count(workload_->jobs, select::none, &select::PastJob::partition) > 0;
    }
    History& history() { return history_; }

    // Of each resource, in all.
    [[nodiscard]] std::span<const Amount> free() const { return free_; }
    [[nodiscard]] std::span<const select::RunningJob> running() const { return running_; }

    // The next arrival, end, or edge of a reservation. Timestamp::max(): there is none.
    [[nodiscard]] Timestamp next_event() const;

    // Goes no further than that. Returns whether anything happened.
    bool advance(Timestamp time);

    // Priorities are worked out only when a scheduler needs them. Returns whether they are new.
    bool update_priorities();

    [[nodiscard]] bool has_reservations() const { return !edges_.empty(); } // now or to come
    [[nodiscard]] bool has_limits() const { return limits_.has_any(); }

    // Why the job may not start whatever is free, or "".
    [[nodiscard]] std::string_view obstacle_of(const Job& job) const;

    // A quick test, which a job passes if it could start.
    [[nodiscard]] bool might_start(const Job& job) const {
        return select::fits(job.past->job.demand, job.request.victims != 0 ? firmly_free_ : free_);
    }
    bool might_start_any();

    // Takes out the nodes that a reservation of others has at some time before the job's limit.
    void leave_out_reserved(const Job& job, NodeSet& usable) const;

    // On some of these nodes. Call Queue::drop_started() afterwards. A job that has to preempt does
    // so, but does not start: the end of its victims is an event, after which it is tried again.
    bool try_start(Job& job, const NodeSet& usable);

private:
    using Event = std::pair<Timestamp, select::JobId>;
    using Events = std::priority_queue<Event, std::vector<Event>, std::greater<>>;

    void describe(Job& job);
    void submit(const select::PastJob& past, Timestamp eligible);
    void take_backlog();
    void start(Job& job, Timestamp since);
    void stop(Job& job, bool ran_its_course);
    void account(const Job& job, Amount sign);
    void pass_reservation_edges();
    [[nodiscard]] std::span<const NodeIndex> indexes_of(const Parts& parts) const;
    void preempt_for(Job& job, const NodeSet& usable);
    void preempt(Job& victim);

    const select::Workload* workload_;
    const Outset* outset_;
    Plugin stock_;
    Plugin* plugin_ = &stock_;
    Requests requests_;
    Multifactor multifactor_;
    Limits limits_;
    Nodes nodes_;
    select::Amounts free_;
    select::Amounts firmly_free_; // with what preemptible jobs hold

    Timestamp now_;
    std::size_t arrived_ = 0;
    Events endings_;
    Events requeues_;
    std::vector<Timestamp> edges_; // of reservations, those to come, the latest first

    std::deque<Job> jobs_;
    std::vector<Job*> spare_;
    std::vector<Job*> by_id_;
    Queue queue_;
    std::vector<select::RunningJob> running_; // by deadline
    mutable std::vector<NodeIndex> indexes_;
    mutable Parts scratch_;
    History history_;
};

} // namespace fathom::simulation
