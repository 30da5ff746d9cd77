// Spools what happens to each job, in every mode. It has a thread of its own, so it goes on
// when the planner stalls, and then gives the queue back to stock Slurm.
#pragma once

#include "common/spool/backlog.hpp"
#include "plugins/select/shared.hpp"
#include "plugins/select/worker.hpp"

namespace fathom::planner {

class Recorder {
public:
    explicit Recorder(Shared& shared) : shared_(shared) {}

    void step();
    void finish();

private:
    bool is_due_a_note(const JobFacts& job);
    void save_waits(bool is_final);
    void spool_pieces();
    void report_losses(std::size_t count);
    void set_admin_comments();
    void watch_planner();

    Shared& shared_;
    Timestamp began_ = now();
    Timestamp swept_;
    Timestamp reported_;
    Timestamp saved_; // so the first step saves, and the file is no longer final
    Backlog backlog_;
    Complaint spooling_;
    Complaint saving_;
};

} // namespace fathom::planner
