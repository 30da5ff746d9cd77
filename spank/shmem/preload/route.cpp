// The rare steps on an operation's way to its target.
#include "spank/shmem/preload/route.hpp"

#include "spank/shmem/preload/open_mpi.hpp"
#include "spank/shmem/preload/report.hpp"

namespace fathom::shmem {

void do_chores() {
    open_mpi::progress();
    report::refresh();
}

void prepare_direct(Context context, int pe, bool chores_are_due) {
    if (chores_are_due) {
        // A thread has its context from its first operation on, whichever way that goes.
        lane_for(context);
        do_chores();
    }
    honour_fences(context, direct::peer_bit(pe), nullptr);
}

void prepare_lane(Context context, const void* remote, int pe, bool chores_are_due) {
    const Lane& lane = lane_for(context);
    if (chores_are_due) {
        // A sample, from each thread's second chores on, so that a few flags earn no advice.
        if (this_thread->network.value() > 1 && direct::in_effect() == Direct::heap &&
            !direct::map.heap.holds(remote) && direct::may_reach(pe)) {
            report::note(Fact::static_data_by_library);
        }
        do_chores();
    }
    honour_fences(context, direct::peer_bit(pe), &lane);
}

} // namespace fathom::shmem
