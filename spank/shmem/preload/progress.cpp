// Keeps the lanes moving while any thread waits in the library, as the default context would.
#include "spank/shmem/preload/progress.hpp"

#include "spank/shmem/preload/open_mpi.hpp"
#include "spank/shmem/preload/pool.hpp"

namespace fathom::shmem {
namespace {

// Taking a busy thread's lock slows that thread, and polling a lane that has nothing under way
// (but may have to answer a handshake) slows the one that waits.
constexpr unsigned rounds_per_visit = 8;
constexpr unsigned rounds_per_idle_visit = 256;

constinit thread_local unsigned rounds = 0;

int progress_unless_busy(Lane& lane) {
    if (lane.locking != Locking::always || !lane.try_lock()) {
        return 0;
    }
    const int events = lane.locking == Locking::always ? open_mpi::progress(lane.context) : 0;
    lane.unlock();
    return events;
}

} // namespace

int progress_lanes() {
    if (++rounds % rounds_per_visit != 0) {
        return 0;
    }
    int events = 0;
    for (Lane& lane : pool::lanes().subspan(1)) {
        if (lane.unfinished() != 0 || rounds % rounds_per_idle_visit == 0) {
            events += progress_unless_busy(lane);
        }
    }
    // A lane that is streaming gets the next round too.
    if (events > 0) {
        rounds += rounds_per_visit - 1;
    }
    return events;
}

} // namespace fathom::shmem
