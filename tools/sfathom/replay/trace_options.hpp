// What replay and train share: the flags that describe the site, and loading the trace.
#pragma once

#include "select/traces/trace.hpp"
#include "tools/sfathom/command.hpp"

#include <string>
#include <vector>

namespace fathom::cli {

inline constexpr Flag capacity_flag{"capacity", '\0', "NAME=N,...",
                                    "The machine's resources, as pools: cpu=100,mem=2T,bb=700"};
inline constexpr Flag nodes_flag{"nodes", '\0', "FILE",
                                 "Simulate the nodes, partitions and settings of this slurm.conf"};
inline constexpr Flag set_flag{"set", '\0', "KEY=VALUE",
                               "Set a line of slurm.conf; may be repeated"};
inline constexpr Flag dump_flag{
    "dump", '\0', "FILE",
    "Take the output of sacctmgr, sshare or scontrol show reservation; may be repeated"};
inline constexpr Flag arrivals_flag{"arrivals", '\0', "FACTOR",
                                    "Make the jobs arrive this many times as fast"};

// The trace that the first operand names.
Result<select::Trace> load_trace(const Arguments& arguments);

// A few lines on what will be replayed, and on what was skipped or changed and why.
std::vector<std::string> describe(const select::Trace& trace);
void print_description(const select::Trace& trace);

// Fails if the flag names a file that the command reads.
Status check_output(const Arguments& arguments, std::string_view flag);

// Replaces a regular file as a whole. Anything else, such as /dev/stdout, is written through.
Status write_output(const Path& path, std::string_view bytes);

} // namespace fathom::cli
