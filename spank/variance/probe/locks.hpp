// Mutexes and other locks of pthreads. They block at random, and as states of the graph would cut
// steady work into random pieces. So a wait for one only moves from computation to communication,
// and they become states just in a thread that synchronises in no other way.
#pragma once

#include "spank/variance/probe/calls.hpp"

namespace fathom::variance {

void* lock_wrapper(Family family);

} // namespace fathom::variance
