// Which OpenCL devices a step may see: its own board or regions, and whatever is no board.
#pragma once

#include "gres/layer/layer.hpp"

#include <map>
#include <vector>

namespace fathom::vfpga::layer {

struct View {
    std::vector<cl_platform_id> platforms; // the board's comes first
    // For the platforms that have a board; the others are left as they are.
    std::map<cl_platform_id, std::vector<cl_device_id>> devices;

    cl_platform_id own_platform = nullptr;
    cl_device_id partitioned = nullptr; // the board, if the step sees sub-devices of it
    std::uint64_t board_memory = 0;     // 0: unknown

    // Also true of its sub-devices.
    [[nodiscard]] bool is_own(cl_device_id device) const;
    [[nodiscard]] bool is_region(cl_device_id device) const;

    // How much memory to report, and the most for one allocation. 0: as the runtime says.
    [[nodiscard]] std::uint64_t own_memory() const;
};

const View& view();

std::vector<cl_device_id> devices_of(cl_platform_id platform, cl_device_type type);

// A sub-device for these adjacent regions, or null if the runtime makes none.
cl_device_id sub_device(cl_device_id board, Slots regions);

} // namespace fathom::vfpga::layer
