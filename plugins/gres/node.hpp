// The GRES plugin's work in slurmd and slurmstepd. plugins/slurm/gres/ calls it.
#pragma once

#include "common/error.hpp"

#include <span>
#include <string>
#include <vector>

namespace fathom::gres {

// A line of gres.conf, as slurmd has read it.
struct Line {
    std::string type;
    unsigned count = 0;
    std::string files;
};

// In slurmd: finds the node's boards and announces them to fathomd. An error is for the log.
Status load_boards(const std::string& node, std::span<const Line> lines);

// What slurmd sends to each slurmstepd.
const std::string& boards_text();

struct DeviceFile {
    unsigned slot = 0;
    std::string path;
};

// In slurmstepd: takes that text, and returns the files that each slot opens up in the cgroup.
std::vector<DeviceFile> receive_boards(const std::string& text);

// In slurmstepd: leaves word of the step's slots for the SPANK plugin.
void pass_on_slots(std::span<const unsigned> slots, bool has_any);

} // namespace fathom::gres
