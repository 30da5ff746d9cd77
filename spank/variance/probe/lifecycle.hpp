// When a process and its threads begin and stop being recorded.
#pragma once

#include "spank/variance/probe/recorder.hpp"

#include <atomic>

namespace fathom::variance {

struct ThreadState {
    Recorder* recorder;
    std::uint32_t polls_to_skip;
    bool inside;  // a call, so that what the library calls in turn is not counted again
    bool retired; // never to be recorded
    std::uint32_t waits_seen;
    std::uint32_t next_check;
};

extern constinit thread_local ThreadState this_thread;

// After MPI or OpenSHMEM has started, and before it ends.
void start_program(Model model);
void finish_program();

// Counts a wait of a thread that is not being recorded, and starts recording once it is at work.
void consider_thread();

// False if the call is not recorded, and end_call must not follow.
inline bool begin_call(const void* site, std::uint64_t size, Role role) {
    ThreadState& thread = this_thread;
    if (thread.inside) {
        return false;
    }
    if (thread.recorder == nullptr) {
        if (role != Role::io && !thread.retired) {
            consider_thread();
        }
        if (thread.recorder == nullptr) {
            return false;
        }
    }
    thread.inside = true;
    // A signal handler may write, and must find the flag set.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    thread.recorder->begin_call(site, size, role, thread.polls_to_skip);
    thread.polls_to_skip = 0;
    return true;
}

inline void end_call() {
    ThreadState& thread = this_thread;
    // The call may have forked.
    if (thread.recorder != nullptr) {
        thread.polls_to_skip = thread.recorder->end_call();
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);
    thread.inside = false;
}

} // namespace fathom::variance
