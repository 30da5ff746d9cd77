// A lane: one of the library's contexts, its lock, and what is still under way on it.
#include "spank/shmem/preload/lane.hpp"

#include "spank/shmem/preload/open_mpi.hpp"
#include "spank/shmem/preload/threads.hpp"

namespace fathom::shmem {
namespace {

constinit Next<void(Context)> library_quiet("shmem_ctx_quiet");
constinit Next<void(Context)> library_fence("shmem_ctx_fence");

const Presence* my_presence() {
    return this_thread != nullptr ? &this_thread->presence : nullptr;
}

} // namespace

bool Lane::try_lock() {
    return mutex.try_lock(my_presence());
}

void Lane::lock() {
    mutex.lock(my_presence());
    if (is_asked_for_quiet()) {
        quiet();
    }
}

bool Lane::ask_for_quiet() {
    // A quiet holds the lock to its end, so any that ends from now on covers what came before.
    constexpr int looks_before_giving_up = 10000; // some microseconds
    const std::uint64_t before = quiets_.load(std::memory_order_acquire);
    quiet_wanted_.store(true, std::memory_order_relaxed);
    for (int looks = 0; looks < looks_before_giving_up; ++looks) {
        if (quiets_.load(std::memory_order_acquire) != before) {
            return true;
        }
    }
    return false;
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
    quiet_wanted_.store(false, std::memory_order_relaxed);
    quiets_.store(quiets_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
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
