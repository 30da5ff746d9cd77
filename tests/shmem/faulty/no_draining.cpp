// In place of ordering.cpp: quiet and fence cover only the calling thread's lane, as they would if
// each thread were simply handed a context.
#include "spank/shmem/preload/route.hpp"

namespace fathom::shmem {

void quiet(Context context) {
    if (threads::enter()) {
        const LaneGuard guard(lane_for(context));
        lane_for(context).quiet();
    }
}

void fence(Context context) {
    quiet(context);
}

void drain_pool() {
    quiet(nullptr);
}

bool honour_fences(Context, Peers, const Lane*) {
    return false;
}

} // namespace fathom::shmem
