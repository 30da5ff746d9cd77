// A lane: one of the library's contexts, its lock, and what is still under way on it.
#include "spank/shmem/preload/lane.hpp"

#include "spank/shmem/preload/open_mpi.hpp"

#include <sched.h>

namespace fathom::shmem {
namespace {

constinit Next<void(Context)> library_quiet("shmem_ctx_quiet");
constinit Next<void(Context)> library_fence("shmem_ctx_fence");

} // namespace

void Lane::wait_for_lock() {
    // The holder may be waiting for a peer, or for this very CPU.
    constexpr int looks_before_yielding = 2000;
    for (int looks = 0; locked_.load(std::memory_order_relaxed) || !try_lock();) {
        if (++looks == looks_before_yielding) {
            looks = 0;
            ::sched_yield();
        }
    }
}

void Lane::quiet() {
    open_mpi::flush(context, queued_for.members());
    queued_for.clear();
    library_quiet(context);
    // Only now, since other threads read these without the lock and skip a lane that is clear.
    unfinished_.store(0, std::memory_order_release);
    if (fenced() != 0) {
        fenced_.store(0, std::memory_order_release);
        --fenced_lanes;
    }
}

void Lane::fence() {
    if (unfinished() == 0) {
        return;
    }
    if (orders_itself()) {
        library_fence(context);
    }
    if (fenced() == 0) {
        ++fenced_lanes;
    }
    fenced_.store(unfinished(), std::memory_order_release);
}

} // namespace fathom::shmem
