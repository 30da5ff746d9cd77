// The environment that makes a task's OpenSHMEM library do what the user wished for.
#pragma once

#include "spank/shmem/wishes.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace fathom::shmem {

// What Slurm gave the step on this node.
struct Share {
    std::uint32_t cpus = 1;
    std::uint32_t tasks = 1;
    std::uint64_t megabytes = 0; // 0: memory is not allocated
    std::uint32_t nodes = 1;     // of the whole step
};

using Lookup = std::function<std::optional<std::string>(const char* variable)>;

struct Setup {
    std::map<std::string, std::optional<std::string>> changes; // no value: remove the variable
    std::vector<std::string> messages;                         // for the user
};

// Takes back what Fathom set for an enclosing step, such as the batch script, and then sets what
// the user has not. `choose_nics` gives UCX's names, or "" to leave the choice to UCX.
Setup set_up_task(const Wishes& wishes, const Share& share, const Lookup& environment,
                  const std::function<std::string()>& choose_nics);

} // namespace fathom::shmem
