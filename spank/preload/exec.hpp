// What a preload that links exec.cpp has to do with it.
#pragma once

#include "spank/preload/obstacle.hpp"

namespace fathom::preload {

// Finds libc's functions ahead of time: a forked child of a threaded program cannot do so safely.
void look_up_exec();

// Each preload defines this. It may run between vfork and exec. `program` is the one that is about
// to be started, or null for the present one.
void on_obstacle(const Obstacle& obstacle, const char* program = nullptr);

} // namespace fathom::preload
