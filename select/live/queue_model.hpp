// The queue as one decision finds it.
#pragma once

#include "select/live/precedence.hpp"
#include "select/policy.hpp"

#include <deque>

namespace fathom::live {

// Points into the known jobs. Reusing one saves its allocations.
struct QueueModel {
    std::vector<select::Resource> resources; // those of the pools, and perhaps "placement"
    select::Amounts free;
    std::vector<select::RunningJob> running;

    std::vector<const Entry*> obstructed; // one for each such job
    std::vector<Candidate> candidates;    // domain by domain, each in the stock order
    Precedence precedence;
    std::unordered_map<std::uint32_t, std::vector<const Entry*>> components; // after their leader

    // A job for each candidate that is planned, and several times for an array.
    std::vector<const select::Job*> pending;
    std::vector<std::uint32_t> owners; // the candidate of each

    std::deque<select::Job> made_up; // those that are not as any entry has them

    void build(KnownJobs& jobs, const View& view, RealSeconds max_wait);

    [[nodiscard]] std::span<const Entry* const> components_of(const JobView& leader) const;

    [[nodiscard]] select::Snapshot snapshot(Timestamp now) const {
        return {.now = now,
                .resources = resources,
                .free = free,
                .pending = pending,
                .running = running};
    }
};

} // namespace fathom::live
