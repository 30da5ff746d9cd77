// Makes up for barriers that Open MPI's heap calls lack.
#include "spank/shmem/preload/heap.hpp"

#include "spank/shmem/preload/open_mpi.hpp"

#include <cstdint>
#include <cstring>
#include <optional>

namespace fathom::shmem::heap {
namespace {

constinit Next<void()> library_barrier("shmem_barrier_all");
constinit Next<int()> library_my_pe("shmem_my_pe");
constinit Next<int()> library_n_pes("shmem_n_pes");
constinit Next<int(const void*, int)> library_is_symmetric("shmem_addr_accessible");
constinit Next<long(const long*, int)> library_get("shmem_long_g");

// A PE without the preload would not join a further barrier. So each that would leaves a mark in
// the heap's first word, which the allocator, ptmalloc, never uses. The heap's end would not do:
// only a PE with the preload may have been given a larger heap.
constexpr long willing = 0x46'61'74'68'6f'6d'21;
constexpr std::size_t page = 4096;

long* mark = nullptr;
constinit std::optional<bool> all_are_willing;

bool has_mark_everywhere() {
    bool found = mark != nullptr;
    for (int pe = 0, pes = library_n_pes(); found && pe < pes; ++pe) {
        found = library_get(mark, pe) == willing;
    }
    return found;
}

} // namespace

void open() {
    // Too large for the allocator to keep at hand, so the heap is afterwards as it was.
    constexpr std::size_t sample_size = 4096;
    auto* first = static_cast<char*>(open_mpi::allocate_alone(sample_size));
    if (first == nullptr) {
        return;
    }
    open_mpi::free_alone(first);
    char* base = first - reinterpret_cast<std::uintptr_t>(first) % page;
    while (library_is_symmetric(base - page, library_my_pe()) != 0) {
        base -= page;
    }
    // The other allocator, buddy, hands out the first word too.
    if (base != first) {
        mark = reinterpret_cast<long*>(base);
        *mark = willing;
    }
}

void* allocate_cleared(std::size_t bytes) {
    void* block = bytes <= open_mpi::heap_size() ? open_mpi::allocate_alone(bytes) : nullptr;
    if (block != nullptr) {
        std::memset(block, 0, bytes);
        library_barrier();
    }
    return block;
}

// The block came with a barrier, so every PE that will leave a mark has done so.
void await_updates() {
    if (!all_are_willing) {
        all_are_willing = has_mark_everywhere();
    }
    if (*all_are_willing) {
        library_barrier();
    }
}

} // namespace fathom::shmem::heap
