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
Lane& lane_for(Context context);

// The rare steps before an operation. The common case jumps here, and so saves no registers.
void prepare_direct(Context context, int pe, bool chores_are_due);
Lane& prepare_lane(Context context, int pe, bool chores_are_due);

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

template <Completion completion, typename Result, typename... Arguments>
[[gnu::noinline]] Result prepare_and_send(Next<Result(Context, Arguments...)>& library,
                                          Context context, Arguments... arguments,
                                          bool chores_are_due) {
    const int pe = pe_among(arguments...);
    Lane& lane = prepare_lane(context, pe, chores_are_due);
    const LaneGuard guard(lane, completion);
    lane.expect(completion, pe, direct::peer_bit(pe));
    return library(lane.context, arguments...);
}

template <Completion completion, typename Result, typename... Arguments>
[[gnu::noinline]] Result send(Next<Result(Context, Arguments...)>& library, Context context,
                              std::type_identity_t<Arguments>... arguments) {
    Thread& thread = *this_thread;
    const bool chores_are_due = thread.network.count();
    Lane* lane = context == nullptr ? thread.lane : pool::lane_behind(context);
    auto* function = library.if_found();
    if (!chores_are_due && lane != nullptr && function != nullptr && !any_lane_is_fenced())
        [[likely]] {
        const int pe = pe_among(arguments...);
        if (!lane->needs_lock(completion)) {
            lane->expect(completion, pe, direct::peer_bit(pe));
            return function(lane->context, arguments...);
        }
        if (!lane->is_asked_for_quiet() && lane->mutex.try_pass(thread.presence)) [[likely]] {
            const BiasedLock::Passage passage{thread.presence};
            lane->expect(completion, pe, direct::peer_bit(pe));
            return function(lane->context, arguments...);
        }
    }
    return prepare_and_send<completion, Result, Arguments...>(library, context, arguments...,
                                                              chores_are_due);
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
        return send<Operation::completion>(library, context, arguments...);
    }
    const bool chores_are_due = this_thread->direct.count();
    if (chores_are_due || any_lane_is_fenced()) [[unlikely]] {
        return prepare_and_perform<Operation, Result, Arguments...>(context, arguments..., shift,
                                                                    chores_are_due);
    }
    return Operation::perform(shift, arguments...);
}

} // namespace fathom::shmem
