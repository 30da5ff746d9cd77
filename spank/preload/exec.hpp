// What a preload that links exec.cpp has to do with it.
#pragma once

#include "spank/preload/obstacle.hpp"
#include "spank/preload/wrapper.hpp"

namespace fathom::preload {

// For the functions that start a program. The first of Fathom's preloads sees to them for all.
Wrapper exec_wrapper_for(const char* name);

// Under the program's seccomp filter nothing can be checked, so this does beforehand what it can.
void prepare_exec_for_filter();

// Each preload defines this, and once the program runs, calls to it come on_own_stack and
// with_own_descriptors. It may run between vfork and exec. `program` is the one that is about to be
// started, or null for the present one.
void on_obstacle(const Obstacle& obstacle, const char* program = nullptr);

} // namespace fathom::preload
