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
    void spool_pieces();
    void report_losses(std::size_t count);
    void set_admin_comments();
    void watch_planner();

    Shared& shared_;
    Timestamp began_ = now();
    Timestamp swept_;
    Timestamp reported_;
    Backlog backlog_;
    Complaint spooling_;
};

} // namespace fathom::planner
