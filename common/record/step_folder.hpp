// The folder in the spool where the tasks of one step on one node leave their files. The job's user
// writes there, so nothing in it is trusted.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/record/record.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace fathom {

// Tells the libraries in a job where that folder is. They create files there with mode 0640,
// whatever the umask, so that fathomd can read them.
inline constexpr const char* step_folder_variable = "FATHOM_STEP_FOLDER";

// What slurmstepd vouches for.
struct StepOnNode {
    RunKey job;
    std::uint32_t step_id = 0;
    std::string node;
    std::uint32_t node_index = 0; // among the step's nodes
    std::uint32_t node_count = 0;
    std::uint32_t task_count = 0; // on all nodes
    bool wants_variance = false;
    bool wants_shmem = false;
};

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
