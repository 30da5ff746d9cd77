// Takes one operation to its target: by load and store if that is in reach, else on a lane.
#pragma once

#include "spank/shmem/preload/direct.hpp"
#include "spank/shmem/preload/ordering.hpp"
#include "spank/shmem/preload/pool.hpp"
#include "spank/shmem/preload/threads.hpp"

namespace fathom::shmem {

// What a thread owes now and then: progress, for peers that wait on a PE which only loads and
// stores, and a fresh report.
void do_chores();

// The lane for the calling thread's operations on this context.
inline Lane& lane_for(Context context) {
    if (Lane* own = pool::lane_behind(context)) {
        return *own;
    }
    Thread& thread = *this_thread;
    if (thread.lane == nullptr) [[unlikely]] {
        thread.lane = &pool::lend_to_thread();
    }
    return *thread.lane;
}

// Out of line, so that the common case saves no registers.
void prepare_direct(Context context, int pe, bool chores_are_due);
void prepare_lane(Context context, const void* remote, int pe, bool chores_are_due);

inline bool any_lane_is_fenced() {
    return fenced_lanes.load(std::memory_order_acquire) != 0;
}

// The PE is the last argument of every call.
int pe_among(auto first, auto... rest) {
    if constexpr (sizeof...(rest) == 0) {
        return first;
    } else {
        return pe_among(rest...);
    }
}

template <typename Operation, typename Result, typename... Arguments>
[[gnu::noinline]] Result on_lane(Context context, Arguments... arguments,
                                 Next<Result(Context, Arguments...)>& library) {
    const int pe = pe_among(arguments...);
    const bool chores_are_due = this_thread->network.count();
    if (chores_are_due || any_lane_is_fenced()) [[unlikely]] {
        prepare_lane(context, Operation::remote(arguments...), pe, chores_are_due);
    }
    Lane& lane = lane_for(context);
    const LaneGuard guard(lane, Operation::completion);
    if constexpr (Operation::completion != Completion::done) {
        lane.add_unfinished(direct::peer_bit(pe));
    }
    if constexpr (Operation::completion == Completion::queued) {
        lane.queued_for.insert(pe);
    }
    return library(lane.context, arguments...);
}

template <typename Operation, typename Result, typename... Arguments>
[[gnu::noinline]] Result prepare_and_perform(Context context, Arguments... arguments,
                                             direct::Shift shift, bool chores_are_due) {
    prepare_direct(context, pe_among(arguments...), chores_are_due);
    return Operation::perform(shift, arguments...);
}

// `library` is the library's form of the call that takes a context. See operations.hpp.
template <typename Operation, typename Result, typename... Arguments>
[[gnu::noinline]] Result route(Next<Result(Context, Arguments...)>& library, Context context,
                               std::type_identity_t<Arguments>... arguments) {
    const direct::Shift shift = direct::shift_to(Operation::remote(arguments...),
                                                 pe_among(arguments...), Operation::is_atomic);
    if (shift == direct::out_of_reach) {
        return on_lane<Operation, Result, Arguments...>(context, arguments..., library);
    }
    const bool chores_are_due = this_thread->direct.count();
    if (chores_are_due || any_lane_is_fenced()) [[unlikely]] {
        return prepare_and_perform<Operation, Result, Arguments...>(context, arguments..., shift,
                                                                    chores_are_due);
    }
    return Operation::perform(shift, arguments...);
}

} // namespace fathom::shmem
