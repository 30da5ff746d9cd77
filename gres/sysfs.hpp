// What the kernel's drivers tell of boards: AMD's xocl and Intel's DFL. OpenCL is never asked,
// because Intel's runtime resets the kernels on every board that it can open.
#pragma once

#include "gres/board.hpp"

#include <optional>
#include <string>
#include <vector>

namespace fathom::vfpga {

inline constexpr const char* real_sysfs = "/sys";

// In the order of their PCI addresses. A board without regions gets `slots` slots.
std::vector<Board> discover_boards(const Path& sysfs, unsigned slots);

// Why the board cannot be used; empty if nothing speaks against it.
std::string fault_of(const Board& board, const Path& sysfs = real_sysfs);

std::optional<double> watts_of(const Board& board, const Path& sysfs = real_sysfs);

} // namespace fathom::vfpga
