// What wakes the services of fathomd that look after boards.
#pragma once

#include "gres/node/folders.hpp"
#include "gres/protocol.hpp"

#include <stop_token>

namespace fathom::vfpga {

// A descriptor that becomes readable when the service is asked to stop.
class StopSignal {
public:
    explicit StopSignal(const std::stop_token& stop);
    [[nodiscard]] int get() const { return event_.get(); }

private:
    struct Raise {
        int event;
        void operator()() const;
    };

    Descriptor event_;
    std::stop_callback<Raise> callback_;
};

// Waits for slurmd or slurmstepd to write one of their files.
class FolderWatch {
public:
    FolderWatch(const Folders& folders, const std::stop_token& stop);
    void wait(Duration longest) const;

private:
    StopSignal stop_;
    Descriptor events_;
};

} // namespace fathom::vfpga
