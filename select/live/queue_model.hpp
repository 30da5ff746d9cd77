// A view of the cluster, in the terms that a policy plans with.
#pragma once

#include "select/live/attempts.hpp"
#include "select/live/node_table.hpp"
#include "select/live/pools.hpp"
#include "select/live/precedence.hpp"

namespace fathom::live {

// Points into the view that it was built from. Reusing one saves its allocations.
struct QueueModel {
    std::vector<select::Resource> resources; // those of the pools, and perhaps "placement"
    select::Amounts free;

    std::vector<select::Job> running_jobs;
    std::vector<select::RunningJob> running;

    std::vector<const JobView*> obstructed;
    std::vector<Candidate> candidates; // in the stock order
    std::vector<Band> bands;

    // A job for each candidate, or several for an array.
    std::vector<select::Job> pending_jobs;
    std::vector<const select::Job*> pending;
    std::vector<std::uint32_t> owners; // the candidate of each

    void build(const View& view, Pools& pools, NodeTable& nodes, const Attempts& attempts);

    [[nodiscard]] select::Snapshot snapshot(Timestamp now) const {
        return {.now = now,
                .resources = resources,
                .free = free,
                .pending = pending,
                .running = running};
    }
};

// Sets all of a job but its tier and demand, which it clears.
void describe(select::Job& job, const JobView& view, Timestamp eligible);

} // namespace fathom::live
