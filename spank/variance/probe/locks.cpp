// Mutexes and other locks of pthreads.
#include "spank/variance/probe/locks.hpp"

#include "spank/variance/probe/lifecycle.hpp"

namespace fathom::variance {
namespace {

// A thread's locks are states from this many in a row, with no other wait between them.
constexpr std::uint32_t fewest_lone_locks = 16;

// Whether taking a lock is likely to block, going by its first word in glibc. Trying the lock first
// would cost more, and is not quite the same call. A wrong guess, as under musl, only times too
// much or too little.
[[gnu::always_inline]] inline bool would_block(Family family, Word lock) {
    const auto word = __atomic_load_n(reinterpret_cast<std::uint32_t*>(lock), __ATOMIC_RELAXED);
    switch (family) {
    case Family::reader:
        return (word & 2) != 0;
    case Family::writer:
        return word > 1;
#if defined(__x86_64__)
    case Family::spinner:
        return word != 1;
#endif
    default:
        return word != 0;
    }
}

bool is_state(ThreadState& thread) {
    if (thread.lone_locks < fewest_lone_locks) {
        ++thread.lone_locks;
        return false;
    }
    return !has_runtime.load(std::memory_order_relaxed);
}

[[gnu::noinline]] void add_wait(Ticks start) {
    if (Recorder* recorder = this_thread.recorder; recorder && this_thread.frame == in_program) {
        this_thread.move_to(in_probe);
        recorder->add_wait(start);
        this_thread.move_to(in_program);
    }
}

[[gnu::noinline]] Word take_watched_lock(Bound bound, Word lock, Word second, Word third,
                                         const void* site) {
    const Family family = bound.detail<Call>().family;
    // All of the probe's work comes first, so that the lock is held no longer than without it.
    if (is_state(this_thread) && !passes(site) && is_recorded(family, Role::lock)) {
        begin_call(in_probe, site, 0, Role::lock);
        end_call(in_probe);
    }
    if (this_thread.recorder == nullptr || !would_block(family, lock)) {
        return call(bound.next(), lock, second, third);
    }
    const Ticks start = ticks();
    const Word result = unrecorded(bound, lock, second, third);
    add_wait(start);
    return result;
}

// It only jumps, and needs no stack frame. That counts, since MPI's own locks go through it too.
template <Family family>
Word take_lock(Bound bound, Word lock, Word second, Word third) {
    if (this_thread.is_in_call(FATHOM_FRAME) ||
        (has_runtime.load(std::memory_order_relaxed) && !would_block(family, lock))) [[likely]] {
        return call(bound.next(), lock, second, third);
    }
    return take_watched_lock(bound, lock, second, third, __builtin_return_address(0));
}

} // namespace

void* lock_wrapper(Family family) {
    switch (family) {
    case Family::reader:
        return reinterpret_cast<void*>(take_lock<Family::reader>);
    case Family::writer:
        return reinterpret_cast<void*>(take_lock<Family::writer>);
    case Family::spinner:
        return reinterpret_cast<void*>(take_lock<Family::spinner>);
    default:
        return reinterpret_cast<void*>(take_lock<Family::mutex>);
    }
}

} // namespace fathom::variance
