// The rare steps on an operation's way to its target.
#include "spank/shmem/preload/route.hpp"

#include "spank/shmem/preload/open_mpi.hpp"
#include "spank/shmem/preload/report.hpp"

#include <ctime>

// Before glibc 2.17 it is in librt, which Open MPI links and other programs need not.
#pragma weak clock_gettime

namespace fathom::shmem {
namespace {

constinit std::atomic<bool> threads_are_joined = false;

// std::chrono's clocks are in the C++ runtime library.
FenceCost::Duration time_now() {
    timespec now{};
    ::clock_gettime(CLOCK_MONOTONIC, &now);
    return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

// A program that lives on fences is better off with all threads on the default context again.
void honour_fences_on_pooled_lane(Thread& thread, Peers peer) {
    if (threads_are_joined) {
        drain_pool();
        pool::return_from_thread(*std::exchange(thread.lane, &pool::lend_default()));
        return;
    }
    const auto began = time_now();
    if (honour_fences(nullptr, peer, thread.lane) &&
        thread.fence_cost.is_too_high_after(began, time_now())) {
        threads_are_joined = true;
        report::note(Fact::fences_joined_threads);
    }
}

} // namespace

void do_chores() {
    open_mpi::progress();
    report::refresh();
}

Lane& lane_for(Context context) {
    if (Lane* own = pool::lane_behind(context)) {
        return *own;
    }
    if (this_thread->lane == nullptr) {
        this_thread->lane = &pool::lend_to_thread();
    }
    return *this_thread->lane;
}

void prepare_direct(Context context, int pe) {
    if (this_thread->direct.chores_are_due()) {
        // A thread has its context from its first operation on, whichever way that goes.
        lane_for(context);
        do_chores();
    }
    honour_fences(context, direct::peer_bit(pe), nullptr);
}

Lane& prepare_lane(Context context, int pe) {
    Lane& lane = lane_for(context);
    if (this_thread->network.chores_are_due()) {
        // From each thread's second chores on, so that a few flags earn no advice.
        if (this_thread->network.value() > 1 && direct::lacks_only_static_data()) {
            report::note(Fact::static_data_by_library);
        }
        do_chores();
    }
    if (any_lane_is_fenced()) {
        if (lane.orders_itself()) {
            honour_fences(context, direct::peer_bit(pe), &lane);
        } else {
            honour_fences_on_pooled_lane(*this_thread, direct::peer_bit(pe));
        }
    }
    return lane_for(context);
}

} // namespace fathom::shmem
