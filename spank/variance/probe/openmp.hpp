// OpenMP: GCC's runtime through its entry points, and LLVM's and Intel's through the tool
// interface. A thread computes while it runs a region's body, and waits from the body's end to the
// start of the next.
#pragma once

#include "spank/variance/probe/calls.hpp"

namespace fathom::variance {

void* openmp_wrapper(const Call& function);

} // namespace fathom::variance
