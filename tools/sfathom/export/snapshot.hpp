// A stretch of a cluster's history with its site: what sfathom export saves, and replay reads.
#pragma once

#include "common/files.hpp"
#include "common/time.hpp"
#include "select/site/reading.hpp"

#include <map>
#include <optional>

namespace fathom::snapshot {

struct Manifest {
    std::string cluster;
    std::string slurm_release;
    Timestamp begin;
    Timestamp end;

    std::string mode;                  // in force: off, advise, on, or absent
    std::string problem;               // why it is off, if nobody meant it to be
    std::optional<double> ordered;     // the part of the jobs that Fathom ordered; none: not known
    std::optional<Timestamp> on_since; // when the first of those started

    std::vector<std::string> unrecorded; // TRES that the site has and its accounting leaves out
    std::vector<std::string> gaps;       // sentences, with no name of the site's in them
    std::vector<std::string> files;
};

// slurm.conf and the reservations are lines of Key=Value. The others are tables with tabs.
inline constexpr std::string_view conf_file = "slurm.conf";
inline constexpr std::string_view reservations_file = "reservations.txt";
inline constexpr std::string_view associations_file = "associations.txt";
inline constexpr std::string_view qos_file = "qos.txt";
inline constexpr std::string_view usage_file = "usage.txt";
inline constexpr std::string_view jobs_file = "jobs.txt";
inline constexpr std::string_view model_file = "mrsch.model";

struct Snapshot {
    Manifest manifest;
    std::map<std::string_view, std::string> files; // an empty one is left out
    Path model;                                    // where model_file was read from
};

// Fails unless the folder is empty or could be made.
Status check_vacant(const Path& folder);

// For the caller alone to read. Replaces no file, and leaves none behind if it fails.
Status save(const Snapshot& snapshot, const Path& folder);

// Whether a file of such a folder is one that save() writes.
bool is_saved_file(const Path& file);

struct Folder {
    Manifest manifest;
    select::SiteSources site;
    Path jobs;
    Path model; // empty: the one that the site names
};

Result<Folder> open_folder(const Path& folder);

} // namespace fathom::snapshot
