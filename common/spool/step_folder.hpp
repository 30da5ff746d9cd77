// The folder in the spool where the tasks of one step on one node leave their files. The job's user
// writes there, so nothing in it is trusted.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/record/piece.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace fathom {

// Tells the libraries in a job where that folder is. They create files there with mode 0640,
// whatever the umask, so that fathomd can read them.
inline constexpr const char* step_folder_variable = "FATHOM_STEP_FOLDER";

// What fathomd has kept of the file of a program that has ended.
struct KeptFile {
    std::string kind;
    std::string bytes; // empty if this and all later ones of its kind found no room
    std::string identity;
};

// A file beside the folder that fathomd writes, and that the job's user may read.
inline Path note_for_user(Path folder) {
    return folder.replace_extension("user");
}

struct StepFolder {
    StepOnNode step;
    bool running = false;
    Path path;
    std::string program = "the task"; // as a report calls it
    bool has_failed = false;          // in some task on this node
    std::vector<KeptFile> kept;

    // The names that start with `prefix`, sorted.
    [[nodiscard]] std::vector<std::string> list(std::string_view prefix) const;

    // These take a plain file of the job's user. They refuse links, pipes, and more than `limit`
    // bytes.
    [[nodiscard]] Result<Descriptor> open(std::string_view name) const;
    [[nodiscard]] Result<std::string> read(std::string_view name, std::size_t limit) const;

    // The start of a symbolic link's target; empty for anything else.
    [[nodiscard]] std::string link_text(std::string_view name, std::size_t limit) const;
};

} // namespace fathom
