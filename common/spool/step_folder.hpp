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

struct StepFolder {
    StepOnNode step;
    bool running = false;
    Path path;

    // The names that start with `prefix`, sorted.
    [[nodiscard]] std::vector<std::string> list(std::string_view prefix) const;

    // Reads a plain file of the job's user. Refuses links, pipes, and more than `limit` bytes.
    [[nodiscard]] Result<std::string> read(std::string_view name, std::size_t limit) const;
};

} // namespace fathom
