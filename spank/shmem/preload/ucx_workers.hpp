// The two calls from Open MPI to UCX that the pool has to change.
#pragma once

#include <atomic>

namespace fathom::shmem {

// While set, a worker that this thread creates for one thread is created for one at a time. A UCX
// that was built with assertions, as Debian 13's is, otherwise aborts when a second thread uses it.
inline constinit thread_local bool serializes_workers = false;

// The default context's worker, if its fences are to be quiets. A fence that waits does so inside
// UCX, holding the worker and moving no other. Without RDMA it waits for the peers' lanes to
// confirm its answers, so two PEs in a fence would wait for each other.
inline constinit std::atomic<const void*> worker_without_fences = nullptr;

// Whether UCX's fence waits for what is under way.
bool fence_would_wait();

// Null for any other name.
void* ucx_wrapper_for(const char* name);

} // namespace fathom::shmem
