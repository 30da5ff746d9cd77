// Keeps the order that a user has asked for with scontrol top. Slurm's job lock guards it.
//
// Slurm changes nice values only as far as its own order needs, and not at all if the job was the
// first already. The planner passes no job that is ahead by its nice value, so it is told of values
// that make the user's wish plain. The top job itself may be left with a negative nice value, which
// is no decision of the site, so the planner is not told of that. No job is changed.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <unordered_set>

struct job_record;

namespace fathom::slurm {

class TopJobs {
public:
    // A user's request may trade the job's nice value. Call these before and after it.
    void begin_trade(const job_record& job);
    void end_trades();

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

    struct Trade {
        std::uint32_t before = 0; // the nice value that the job has on its own
        std::uint32_t after = 0;
    };

    [[nodiscard]] std::uint32_t own_nice(const job_record& job) const;

    std::unordered_map<std::uint32_t, Follower> followers_;
    std::unordered_map<std::uint32_t, std::uint32_t> trading_; // own nice values
    std::unordered_map<std::uint32_t, Trade> gainers_;
};

} // namespace fathom::slurm
