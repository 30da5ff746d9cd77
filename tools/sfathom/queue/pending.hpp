// The pending jobs that the caller may see and has asked for. They come from the published plan, so
// those who poll never reach slurmctld.
#pragma once

#include "common/store/store.hpp"
#include "select/live/plan_file.hpp"
#include "tools/sfathom/command.hpp"
#include "tools/sfathom/report/job_pattern.hpp"

#include <set>

namespace fathom::queue {

// squeue's filters. An empty one lets every job through.
struct Filter {
    std::string job_list;
    report::JobList jobs;
    std::uint32_t highest_id = 0;
    std::set<std::uint32_t> users;
    std::set<std::string> partitions;
    std::set<std::string> accounts; // these and the QOS in lower case
    std::set<std::string> qos;

    static Result<Filter> parse(const cli::Arguments& arguments);
    [[nodiscard]] bool passes(const live::PlannedJob& job) const;
};

// Fails unless the planner is running.
Result<live::Plan> current_plan(const Store& store);

// With its jobs in the order of their ranks. squeue is asked only for a job that is newer than the
// plan, or where there is none; then the plan has no mode.
Result<live::Plan> pending_jobs(const Filter& filter);

} // namespace fathom::queue
