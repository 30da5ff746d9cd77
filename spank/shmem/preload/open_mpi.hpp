// All that the preload knows of Open MPI's insides, and the releases for which it holds.
#pragma once

#include "spank/shmem/preload/next.hpp"

#include <compare>
#include <optional>
#include <span>

namespace fathom::shmem::open_mpi {

inline constexpr int thread_multiple = 3;
inline constexpr long private_context = 1 << 0;
inline constexpr int signal_set = 1 << 0;

struct Release {
    int major = 0;
    int minor = 0;
    int patch = 0;

    auto operator<=>(const Release&) const = default;
};

// Nothing unless Open MPI's library is loaded. Works before shmem_init.
std::optional<Release> release();

bool is_tested(Release release);

bool has_started();

// Whether the user chose other components than UCX's for transfers or atomics.
bool has_untested_components();

// After shmem_init: finds what the functions below need, and tells whether all is there.
bool bind();

Context default_context();

// The symmetric heap, without the barriers of shmem_malloc and shmem_free. Null if it is full.
void* allocate_alone(std::size_t bytes);
void free_alone(void* block);

// What the program may use. The library adds 2 MB for itself, and needs little of that.
std::size_t heap_size();

// UCX's ucp_worker_h.
const void* worker_of(Context context);

// Whether UCX has chosen TCP for messages to that PE, which it may do on a node with RDMA too.
bool uses_tcp_for(unsigned pe);

// One round of the loop in which the library waits for anything.
void progress();

// A thread that waits on one context turns to that loop only once in a hundred polls. This makes it
// once in four, unless the user has chosen a number.
void progress_more_often();

// Has that loop call `hook`, which returns how many events it saw.
void add_to_progress(int (*hook)());

// False once shmem_finalize has freed the contexts. The loop goes on after that, for MPI.
bool has_contexts();

// Moves a context's transfers along without waiting for any, which no OpenSHMEM call does.
int progress(Context context);

// Completes the context's transfers to these PEs. The library's quiet flushes UCX's worker, which
// overlooks transfers that still wait for room in a shared-memory queue; flushing endpoints does
// not.
void flush(Context context, std::span<const unsigned> pes);

// Open MPI never frees a context's remote keys, and newer UCX warns of each on standard output.
void hide_warnings_of_leaked_keys();

} // namespace fathom::shmem::open_mpi
