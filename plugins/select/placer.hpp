// Steers the stock plugin away from nodes where a job would strand devices. Slurm's job lock
// guards it.
#pragma once

#include "plugins/slurm/select_calls.hpp"
#include "plugins/slurm/view_reader.hpp"
#include "select/placement/node_table.hpp"

#include <memory>

namespace fathom::planner {

class Placer {
public:
    explicit Placer(slurm::ViewReader& reader) : reader_(reader) {}

    // The planner is reading a view, and will make the next table from it.
    void begin_pass() { since_view_.clear(); }

    // Null leaves placement to stock Slurm. Returns the old table, to be freed with no lock held.
    std::unique_ptr<live::NodeTable> install(std::unique_ptr<live::NodeTable> table);

    bool choose(const slurm::JobTest& test, const std::function<bool()>& stock);

    void note_start(const job_record& job) { note(job, 1); }
    void note_end(const job_record& job) { note(job, -1); }

private:
    void note(const job_record& job, live::Amount sign);

    slurm::ViewReader& reader_;
    std::unique_ptr<live::NodeTable> table_;
    live::JobTable since_view_; // allocations, negative if they have come free
    live::JobTable request_;
};

} // namespace fathom::planner
