// Keeps the order that a user has asked for with scontrol top. Slurm's job lock guards it.
//
// Slurm changes nice values only as far as its own order needs, and not at all if the job was the
// first already. The planner passes no job that is ahead by its nice value, so it is told of values
// that make the user's wish plain. No job is changed.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <unordered_set>

struct job_record;

namespace fathom::slurm {

class TopJobs {
public:
    // Slurm has just put `count` jobs on top, of which this is the first.
    void note(const job_record& first, std::size_t count);

    // What the planner should add to the job's nice value.
    [[nodiscard]] std::uint32_t extra_nice(const job_record& job) const;

    // Releases the jobs whose top job is no longer pending, and adds them to `changed`.
    void forget_past(std::unordered_set<std::uint32_t>& changed);

private:
    struct Follower {
        std::uint32_t top_job = 0;
        std::uint32_t least_nice = 0;
    };

    std::unordered_map<std::uint32_t, Follower> followers_;
};

} // namespace fathom::slurm
