// Moves the program's static data into memory that the node's other PEs can map.
#pragma once

namespace fathom::shmem {

// Collective, inside shmem_init: either every PE shares its static data, or none does.
// `had_threads` tells whether the program had started any, whose writes the move could lose.
void share_static_data(int my_pe, bool had_threads);

} // namespace fathom::shmem
