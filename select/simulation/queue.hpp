// The simulated Slurm's jobs, and the order in which its schedulers come to those that wait.
#pragma once

#include "select/simulation/job_factors.hpp"
#include "select/simulation/nodes.hpp"

namespace fathom::simulation {

struct Job {
    const select::PastJob* past = nullptr;
    Timestamp eligible;      // a requeued job's is later than its arrival
    std::uint32_t level = 0; // what Slurm sorts by before the priority, the highest first
    std::uint32_t priority = 0;
    std::uint32_t lift = 0; // if not 0, in place of that
    bool is_pending = true;
    bool in_reservation = false;
    std::string_view obstacle; // as the planner was last told
    Request request;
    FixedFactors factors;

    Timestamp start;
    Parts parts;
    Demand held;

    [[nodiscard]] select::JobId id() const { return past->job.id; }
    [[nodiscard]] Seconds limit() const { return past->job.limit; }
};

class Queue {
public:
    void add(Job& job) { jobs_.push_back(&job); }
    void note_new_priorities() { sorted_ = 0; }

    // Some jobs are no longer pending.
    void drop_started();

    // In no order.
    [[nodiscard]] std::span<Job* const> jobs() const { return jobs_; }

    // In place of all earlier lifts.
    void lift(std::span<const std::pair<Job*, std::uint32_t>> lifts);

    // Begins a walk from the top of the queue, which at() takes only as far as it is asked to.
    void rewind();
    Job* at(std::size_t place);

private:
    std::vector<Job*> jobs_;
    std::size_t sorted_ = 0; // so many are in the stock order
    std::vector<Job*> lifted_;

    std::vector<Job*> walked_;
    std::size_t next_job_ = 0;
    std::size_t next_lifted_ = 0;
};

} // namespace fathom::simulation
