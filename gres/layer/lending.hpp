// Runs a kernel on lent regions too: on a queue of a wider sub-device, in its place in the order of
// the program's own queue. This works where a context takes any sub-device of its board.
#pragma once

#include "gres/layer/objects.hpp"

#include <functional>

namespace fathom::vfpga::layer {

struct WaitList {
    cl_uint count = 0;
    const cl_event* events = nullptr;
};

using Launcher = std::function<cl_int(cl_command_queue, WaitList, cl_event*)>;

// False if the runtime does not allow it. The kernel is then not enqueued.
bool launch_wider(Object& queue, Slots regions, WaitList waits, cl_event* done,
                  const Launcher& launch);

void hook_lending(Table& table);

} // namespace fathom::vfpga::layer
