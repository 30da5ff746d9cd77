// Watches the health of a host's boards, and keeps their state in the store current.
#pragma once

#include "gres/node/folders.hpp"
#include "gres/status.hpp"

#include <functional>
#include <map>

namespace fathom::vfpga {

class Publisher {
public:
    using Log = std::function<void(std::string_view)>;

    Publisher(const Folders& folders, Path sysfs, Log log)
        : folders_(folders), sysfs_(std::move(sysfs)), log_(std::move(log)) {}

    // Writes what has changed. Returns whether the host has boards.
    Result<bool> publish(const Path& store, Audience audience);

private:
    struct Published {
        std::string text;
        Timestamp when;
        Audience audience{};
    };

    void log_change(const BoardState& state);

    const Folders& folders_;
    Path sysfs_;
    Log log_;
    std::map<std::string, Published> published_;
    std::map<std::string, std::string> faults_;
};

} // namespace fathom::vfpga
