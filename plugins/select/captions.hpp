// The names of the pending jobs. They come with the jobs' records, so they cost no time under
// Slurm's locks. The recorder writes here, and the thread that publishes the plan reads.
#pragma once

#include "common/record/record.hpp"
#include "select/live/plan_file.hpp"

#include <mutex>
#include <unordered_map>

namespace fathom::planner {

class Captions {
public:
    void note(const JobFacts& job);

    // Changes whenever they do.
    [[nodiscard]] std::uint64_t revision();

    // Names the plan's jobs, takes out those that have left the queue since, and adds those that
    // the planner has not come to.
    void complete(live::Plan& plan);

private:
    struct Known {
        live::Caption caption;
        std::uint32_t user = 0;
        Timestamp noted;              // or planned
        std::uint64_t planned_in = 0; // the last such completion
    };

    std::mutex mutex_;
    std::unordered_map<std::uint32_t, Known> jobs_;
    std::uint32_t newest_ = 0;
    std::uint64_t revision_ = 0;
    std::uint64_t completions_ = 0;
};

} // namespace fathom::planner
