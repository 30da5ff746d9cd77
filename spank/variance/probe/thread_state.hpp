// Where a thread is: in the program, in a wrapped call, or in the probe. Only the outermost call is
// recorded, so this must stay right however that call is left.
#pragma once

#include "spank/preload/binding.hpp"
#include "spank/variance/probe/recorder.hpp"

#include <atomic>

namespace fathom::variance {

using preload::Bound;
using preload::call;
using preload::Word;

// A place on the stack, above that of any call from within. A call that is no deeper shows that the
// last one was left in some way that nobody saw, as by a switch of coroutines.
using Frame = Word;

inline constexpr Frame in_program = 0;
inline constexpr Frame in_probe = ~Frame{0};
inline constexpr Frame in_openmp = in_probe - 1; // from the end of one region to the next

#define FATHOM_FRAME reinterpret_cast<Frame>(__builtin_dwarf_cfa())

struct ThreadState {
    Frame frame;
    Recorder* recorder;
    Skips skips;
    std::uint32_t lone_locks; // taken since the last other wait
    bool retired;             // never to be recorded
    std::uint32_t waits_seen;
    std::uint32_t next_check;

    [[nodiscard]] bool is_in_call(Frame now) const { return frame > now; }

    // A signal handler may make a call too, and must find the truth.
    void move_to(Frame place) {
        std::atomic_signal_fence(std::memory_order_seq_cst);
        frame = place;
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }
};

extern constinit thread_local ThreadState this_thread asm("fathom_this_thread");

// The compiler would keep the address of that across a call, from which a coroutine may come back
// on another thread.
inline ThreadState& thread_after_call() {
    ThreadState* thread = nullptr;
#if defined(__x86_64__)
    asm volatile("mov %%fs:0, %0; add fathom_this_thread@gottpoff(%%rip), %0"
                 : "=r"(thread)
                 :
                 : "memory", "cc");
#else
    asm volatile(
        "adrp %0, :gottprel:fathom_this_thread; ldr %0, [%0, :gottprel_lo12:fathom_this_thread];"
        "mrs x16, tpidr_el0; add %0, %0, x16"
        : "=r"(thread)
        :
        : "memory", "x16");
#endif
    return *thread;
}

// Counts a wait of a thread that is not being recorded, and starts recording once it is at work.
void consider_thread(Family family, Role role);

// Whether this call of a tight loop passes untimed, which uses up a skip.
inline bool passes(const void* site) {
    const std::uint32_t calls = this_thread.skips.calls;
    if (calls == 0 || !this_thread.skips.sites.has(site)) {
        return false;
    }
    this_thread.skips.calls = calls - 1;
    return true;
}

// For a thread that is in no call. False if this one is not to be recorded.
inline bool is_recorded(Family family, Role role) {
    if (this_thread.recorder == nullptr && !this_thread.retired &&
        (role != Role::io || family != Family::libc)) {
        consider_thread(family, role);
    }
    return this_thread.recorder != nullptr;
}

inline void begin_call(Frame frame, const void* site, std::uint64_t size, Role role) {
    ThreadState& thread = this_thread;
    thread.move_to(in_probe);
    if (Recorder* recorder = thread.recorder) {
        recorder->begin_call(site, size, role, thread.skips);
    }
    thread.move_to(frame);
}

// These do nothing unless the thread is still in that call.
inline void end_call(Frame frame) {
    ThreadState& thread = thread_after_call();
    if (thread.frame != frame) {
        return;
    }
    thread.move_to(in_probe);
    if (Recorder* recorder = thread.recorder) {
        thread.skips = recorder->end_call();
    }
    thread.move_to(in_program);
}

inline void end_unrecorded(Frame frame) {
    if (ThreadState& thread = thread_after_call(); thread.frame == frame) {
        thread.move_to(in_program);
    }
}

// Has the unwinder tell the probe when an exception or a cancellation passes the present function,
// which must not be inlined, nor make its call in a cold part. That takes no C++ runtime.
#define FATHOM_LEAVE_ON_UNWINDING asm volatile(".cfi_personality 0x1b, fathom_leave_call")

// What the library does on the way, such as reading its sockets, is not the program's IO.
template <typename... Words>
[[gnu::noinline]] Word unrecorded(Bound bound, Words... words) {
    FATHOM_LEAVE_ON_UNWINDING;
    this_thread.move_to(FATHOM_FRAME);
    const Word result = call(bound.next(), words...);
    end_unrecorded(FATHOM_FRAME);
    return result;
}

} // namespace fathom::variance
