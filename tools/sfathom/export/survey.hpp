// Takes a snapshot of the cluster that this host belongs to, through Slurm's commands alone.
#pragma once

#include "tools/sfathom/command.hpp"
#include "tools/sfathom/export/snapshot.hpp"

namespace fathom::snapshot {

inline constexpr cli::Flag start_flag{"starttime", 'S', "TIME",
                                      "Take the cluster's jobs since then (default: 30 days "
                                      "before the end)"};
inline constexpr cli::Flag end_flag{"endtime", 'E', "TIME",
                                    "Take those that arrived before then (default: now)"};

// Of the window that those flags choose.
Result<Snapshot> survey_cluster(const cli::Arguments& arguments);

} // namespace fathom::snapshot
