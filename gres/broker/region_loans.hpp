// Lends the idle regions of a board to the busy jobs next to them.
#pragma once

#include "gres/broker/time_share.hpp"

#include <map>
#include <vector>

namespace fathom::vfpga {

class RegionLoans {
public:
    explicit RegionLoans(unsigned regions) : regions_(regions) {}

    void join(pid_t process, Slots own);
    void leave(pid_t process);
    void hear(pid_t process, const Message& message);
    void advance(std::vector<Letter>& letters);

private:
    struct Process {
        Slots own = 0;
        bool busy = false;
        Slots told = 0;
    };

    unsigned regions_;
    std::map<pid_t, Process> processes_;
};

// `own` and its part of the idle regions on both sides. Two neighbours halve the gap between them.
Slots widen(Slots own, Slots busy, unsigned regions);

} // namespace fathom::vfpga
