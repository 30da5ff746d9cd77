// Waits for work without polling, since every wake-up on a compute node disturbs its jobs.
#pragma once

#include "common/files.hpp"

#include <chrono>
#include <stop_token>

namespace fathom::daemon {

// Returns when the descriptor can be read, fathomd is told to stop, or the time is up.
void await_input(const Descriptor& source, const std::stop_token& stop,
                 std::chrono::milliseconds at_most);

// Sees the files that this host renames into a folder; those of other hosts go unseen.
class FolderWatch {
public:
    explicit FolderWatch(const Path& folder);

    void await(const std::stop_token& stop, std::chrono::milliseconds at_most) const;

private:
    Descriptor events_;
};

} // namespace fathom::daemon
