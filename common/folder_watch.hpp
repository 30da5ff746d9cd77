// Waits for work without polling, since every wake-up on a compute node disturbs its jobs.
#pragma once

#include "common/files.hpp"

#include <sys/inotify.h>

#include <chrono>
#include <stop_token>

namespace fathom {

// Returns when the descriptor can be read, a stop is requested, or the time is up.
void await_input(const Descriptor& source, const std::stop_token& stop,
                 std::chrono::milliseconds at_most);

// Sees what this host does in a folder; what other hosts do goes unseen.
class FolderWatch {
public:
    // `events` are those of inotify(7).
    explicit FolderWatch(const Path& folder, std::uint32_t events = IN_MOVED_TO);

    // Watches one more, until it is removed.
    void add(const Path& folder, std::uint32_t events) const;

    // Says whether anything happened.
    bool await(const std::stop_token& stop, std::chrono::milliseconds at_most) const;

private:
    Descriptor events_;
};

} // namespace fathom
