// Making and listing the folders of the spool and the store.
#pragma once

#include "common/files.hpp"

#include <chrono>
#include <limits>
#include <string>
#include <vector>

namespace fathom {

// Gives a new folder exactly this mode, and leaves an existing one as it is.
Status make_folder(const Path& folder, mode_t mode);

// These two also set the owner, the group and the mode of what exists.
Status give(uid_t owner, gid_t group, const Path& path, mode_t mode);
Status make_folder_of(uid_t owner, gid_t group, const Path& folder, mode_t mode);

// Whether another open file has a flock(2) on it: the sign that its writer is alive.
bool is_held(const Descriptor& file);

// Sorted, and without the drafts, whose names start with a dot. A missing folder has none.
Result<std::vector<std::string>>
names_in(const Path& folder, std::size_t most = std::numeric_limits<std::size_t>::max());

// Those whose names start with `prefix`, and that were last written longer ago than that.
void remove_old_files(const Path& folder, std::chrono::seconds age, std::string_view prefix = {});

// Removes the drafts that writers left when they were killed.
void remove_old_drafts(const Path& folder);

std::string host_name();

// A file name that sorts by time and that no other process of this host uses.
std::string unique_name();

} // namespace fathom
