// The command that srun --multi-prog gives a task.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fathom::spank {

// From the text of the configuration file, which is in the format of srun(1). Empty if that has no
// line for the rank.
std::vector<std::string> multi_prog_command(std::string_view configuration, std::uint32_t rank);

} // namespace fathom::spank
