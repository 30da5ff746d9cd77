// Quiet and fence for a context whose operations are spread over lanes and direct stores.
#include "spank/shmem/preload/ordering.hpp"

#include "spank/shmem/preload/pool.hpp"
#include "spank/shmem/preload/threads.hpp"

#include <mutex>

namespace fathom::shmem {
namespace {

bool is_another_threads(const Lane& lane) {
    return !lane.is_default && (this_thread == nullptr || this_thread->lane != &lane);
}

// Runs `action` on each lane of the context that `wanted` picks, under the lane's lock,
// and tells whether there was any.
template <typename Wanted>
bool for_lanes_of(Context context, void (Lane::*action)(), Wanted wanted) {
    if (Lane* own = pool::lane_behind(context)) {
        if (!wanted(*own)) {
            return false;
        }
        const LaneGuard guard(*own);
        (own->*action)();
        return true;
    }
    bool any = false;
    for (Lane& lane : pool::lanes()) {
        if (!wanted(lane) || !lane.serves_default) {
            continue;
        }
        any = true;
        if (action == &Lane::quiet && is_another_threads(lane) && lane.ask_for_quiet()) {
            continue;
        }
        // Meanwhile another thread may have drained it, and the program may have taken it.
        const std::lock_guard guard(lane);
        if (wanted(lane) && lane.serves_default) {
            (lane.*action)();
        }
    }
    return any;
}

bool is_unfinished(const Lane& lane) {
    return lane.unfinished() != 0;
}

} // namespace

void quiet(Context context) {
    for_lanes_of(context, &Lane::quiet, is_unfinished);
    // Direct stores are complete once no later load can pass them.
    std::atomic_thread_fence(std::memory_order_seq_cst);
}

void fence(Context context) {
    for_lanes_of(context, &Lane::fence, is_unfinished);
    std::atomic_thread_fence(std::memory_order_release);
}

void drain_pool() {
    for_lanes_of(nullptr, &Lane::quiet,
                 [](const Lane& lane) { return is_unfinished(lane) && !lane.is_default; });
    std::atomic_thread_fence(std::memory_order_seq_cst);
}

bool honour_fences(Context context, Peers peer, const Lane* lane) {
    return for_lanes_of(context, &Lane::quiet, [&](const Lane& earlier) {
        return (earlier.fenced() & peer) != 0 && !(&earlier == lane && lane->orders_itself());
    });
}

} // namespace fathom::shmem
