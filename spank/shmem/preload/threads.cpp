// What the preload keeps for each thread, and whether it handles that thread's calls at all.
#include "spank/shmem/preload/threads.hpp"

#include "spank/shmem/preload/mutex.hpp"
#include "spank/shmem/preload/pool.hpp"

#include <algorithm>
#include <array>
#include <span>

// See next.cpp.
#pragma weak pthread_key_create
#pragma weak pthread_setspecific

namespace fathom::shmem {
namespace {

constinit std::atomic<bool> handling = false;
constinit thread_local int depth_in_library = 0;
constinit thread_local Presence* own_presence = nullptr;

pthread_key_t exit_key;
constinit Mutex mutex;
constinit std::array<Thread, 4096> slots;
std::size_t slots_used = 0;
// Threads beyond the slots share this one, and may lose some of each other's counts.
constinit Thread crowd;
constinit threads::Totals of_ended_threads;

// What the thread left under way stays on its lane, for the next quiet to find.
void leave(void* slot) {
    auto& thread = *static_cast<Thread*>(slot);
    this_thread = nullptr;
    own_presence = nullptr;
    if (Lane* lane = std::exchange(thread.lane, nullptr)) {
        pool::return_from_thread(*lane);
    }
    const std::lock_guard guard(mutex);
    of_ended_threads.direct += thread.direct.take();
    of_ended_threads.network += thread.network.take();
    thread.taken = false;
}

Thread& take_slot() {
    const std::lock_guard guard(mutex);
    const auto slot = std::ranges::find(slots, false, &Thread::taken);
    if (slot == slots.end()) {
        return crowd;
    }
    slot->taken = true;
    slots_used = std::max<std::size_t>(slots_used, slot - slots.begin() + 1);
    ::pthread_setspecific(exit_key, &*slot);
    own_presence = &slot->presence;
    return *slot;
}

} // namespace

InsideLibrary::InsideLibrary() : thread_(std::exchange(this_thread, nullptr)) {
    ++depth_in_library;
}

InsideLibrary::~InsideLibrary() {
    --depth_in_library;
    this_thread = thread_;
}

void threads::start_handling() {
    crowd.lane = &pool::default_lane();
    handling = ::pthread_key_create(&exit_key, leave) == 0;
}

void threads::stop_handling() {
    handling = false;
    this_thread = nullptr;
}

bool threads::are_handled() {
    return depth_in_library == 0 && handling.load(std::memory_order_acquire);
}

bool threads::enter() {
    if (this_thread == nullptr && are_handled()) {
        this_thread = &take_slot();
    }
    return this_thread != nullptr;
}

Presence* threads::presence() {
    return own_presence;
}

threads::Totals threads::totals() {
    const std::lock_guard guard(mutex);
    Totals sum = of_ended_threads;
    const auto add = [&](const Thread& thread) {
        sum.direct += thread.direct.value();
        sum.network += thread.network.value();
    };
    std::ranges::for_each(std::span(slots).first(slots_used), add);
    add(crowd);
    sum.most_at_once = slots_used;
    return sum;
}

} // namespace fathom::shmem
