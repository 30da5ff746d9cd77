// Makes up for barriers that Open MPI's heap calls lack. Without them a quick peer's update is
// lost, and the preload makes peers quicker.
#pragma once

#include <cstddef>

namespace fathom::shmem::heap {

// Before the first allocation.
void open();

// shmem_calloc. The library's clears the block after its barrier.
void* allocate_cleared(std::size_t bytes);

// Before shmem_realloc. The library's moves the block before its barrier.
void await_updates();

} // namespace fathom::shmem::heap
