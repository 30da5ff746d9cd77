// Runs another program, such as scontrol, without a shell.
#pragma once

#include "common/error.hpp"

#include <string>
#include <vector>

namespace fathom {

// What the program, found on PATH, printed. If it fails, the error holds its standard error.
Result<std::string> output_of(const std::vector<std::string>& command);

} // namespace fathom
