// What replay and train share: the flags that describe the site, and loading the trace.
#pragma once

#include "select/traces/trace.hpp"
#include "tools/sfathom/command.hpp"
#include "tools/sfathom/export/snapshot.hpp"

#include <string>
#include <vector>

namespace fathom::cli {

inline constexpr Flag capacity_flag{"capacity", '\0', "NAME=N,...",
                                    "The machine's resources, as pools: cpu=100,mem=2T,bb=700"};
inline constexpr Flag nodes_flag{"nodes", '\0', "FILE",
                                 "Simulate the nodes, partitions and settings of this slurm.conf"};
inline constexpr Flag set_flag{"set", '\0', "KEY=VALUE",
                               "Set a line of slurm.conf, or of a QOS or account; may be repeated"};
inline constexpr Flag dump_flag{
    "dump", '\0', "FILE",
    "Take the output of sacctmgr, sshare or scontrol show reservation; may be repeated"};
inline constexpr Flag arrivals_flag{"arrivals", '\0', "FACTOR",
                                    "Make the jobs arrive this many times as fast"};

struct Inputs {
    Path trace;
    select::SiteSources site;
    Path model;
    double arrivals = 1;
    std::optional<snapshot::Manifest> manifest; // if they are a folder from sfathom export
};

// A trace or such a folder, with what the flags add.
Result<Inputs> inputs_of(const Arguments& arguments, const Path& source);

Result<select::Trace> load_trace(const Inputs& inputs);

// The first line tells what will be replayed, and the others what was left out or changed and why.
std::vector<std::string> describe(const select::Trace& trace, bool names_lines = true);
void print_description(const select::Trace& trace);

// Fails if the flag names a file that the command reads.
Status check_output(const Arguments& arguments, std::string_view flag);

// Replaces a regular file as a whole. Anything else, such as /dev/stdout, is written through.
Status write_output(const Path& path, std::string_view bytes);

} // namespace fathom::cli
