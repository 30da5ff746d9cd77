#include "select/traces/runs.hpp"

#include <algorithm>
#include <utility>

namespace fathom::select {

Runs::Run& Runs::slot_of(std::size_t job) {
    const std::size_t mask = first_runs_.size() - 1;
    std::size_t slot = job & mask;
    while (first_runs_[slot].job != 0 && first_runs_[slot].job != job) {
        slot = (slot + 1) & mask;
    }
    return first_runs_[slot];
}

Runs::Novelty Runs::add(std::string_view job_id, Timestamp start) {
    if (2 * jobs_ == first_runs_.size()) {
        const std::size_t slots = std::max<std::size_t>(4 * jobs_, 64);
        for (const Run& run : std::exchange(first_runs_, std::vector<Run>(slots))) {
            if (run.job != 0) {
                slot_of(run.job) = run;
            }
        }
    }
    const std::size_t job = std::max<std::size_t>(std::hash<std::string_view>()(job_id), 1);
    Run& first = slot_of(job);
    if (first.job == 0) {
        first = {job, start};
        ++jobs_;
        return Novelty::first_run;
    }
    const bool is_new = first.start != start && later_runs_.emplace(job, start).second;
    return is_new ? Novelty::later_run : Novelty::listed_before;
}

} // namespace fathom::select
