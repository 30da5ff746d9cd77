// Remembers what the planner has been told of each job, so that a view holds only what has changed.
#pragma once

#include "select/live/view.hpp"

#include <unordered_map>

namespace fathom::slurm {

// The jobs that one pass has read, changed or not.
struct Reading {
    live::JobTable pending;
    live::JobTable running;
    std::vector<std::uint32_t> others; // these are gone, unless they are in a table too

    void clear() {
        pending.clear();
        running.clear();
        others.clear();
    }
};

class ToldJobs {
public:
    // Fills the view's gone, pending, running and ranks.
    void tell(const Reading& reading, live::View& view);

private:
    struct Told {
        live::JobTable table; // a row for each of its partitions
        bool is_running = false;
        std::uint64_t pass = 0; // in which it was last read
    };

    void tell(const live::JobTable& table, bool is_running, live::View& view);

    std::unordered_map<std::uint32_t, Told> jobs_;
    std::uint64_t pass_ = 0;
};

} // namespace fathom::slurm
