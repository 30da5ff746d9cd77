// The calls that start and end OpenSHMEM, where the preload decides what it may do.
#pragma once

namespace fathom::shmem {

// For any library's function of that name; null if it is none of these.
void* lifetime_wrapper_for(const char* name);

} // namespace fathom::shmem
