// Does a preload's heavier work where the program cannot notice it.
#include "spank/preload/aside.hpp"

#include "spank/preload/machine.hpp"
#include "spank/preload/system.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <atomic>
#include <csignal>

namespace fathom::preload {
namespace {

constexpr std::size_t stack_size = 64 << 10;

// Stacks that nobody is using. There come to be as many as threads have needed at once. The first
// is there even under a tight ulimit -v, which the report then has to name.
alignas(16) constinit std::array<std::byte, stack_size> first_stack{};
constinit std::array<std::atomic<void*>, 16> spare_stacks{first_stack.data()};

constinit thread_local long own_sleeps = 0;

void* take_stack() {
    for (std::atomic<void*>& spare : spare_stacks) {
        if (void* stack = spare.exchange(nullptr)) {
            return stack;
        }
    }
    return map_memory(stack_size);
}

void give_back(void* stack) {
    for (std::atomic<void*>& spare : spare_stacks) {
        if (void* none = nullptr; spare.compare_exchange_strong(none, stack)) {
            return;
        }
    }
    if (stack != first_stack.data()) {
        unmap_memory(stack, stack_size);
    }
}

// The folder has a link from each thread's, and two of its own. That unshare does nothing, and
// fails beside other threads, but containers often forbid it.
bool is_only_thread() {
    struct stat status {};
    return status_of("/proc/self/task", status) ? status.st_nlink == 3
                                                : ::syscall(SYS_unshare, CLONE_THREAD) == 0;
}

long sleeps_so_far() {
    rusage usage{};
    ::syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

// Linux 5.9 can start with an empty table. Before, it has to copy the program's.
void leave_shared_descriptors() {
    constexpr long close_range = 436;
    constexpr unsigned close_range_unshare = 1U << 1;
    if (::syscall(close_range, 0U, ~0U, close_range_unshare) != 0) {
        ::syscall(SYS_unshare, CLONE_FILES);
    }
}

} // namespace

bool run_on_own_stack(void* data, void (*work)(void*)) {
    const KeepErrno keep;
    // By system call, since libc would leave out the signal that cancels a thread.
    std::uint64_t mask = ~std::uint64_t{0};
    ::syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &mask, sizeof mask);
    void* stack = take_stack();
    if (stack != nullptr) {
        const KeepFloatingPoint keep_flags;
        fathom_call_on_stack(data, work, static_cast<char*>(stack) + stack_size);
        give_back(stack);
    }
    ::syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
    return stack != nullptr;
}

void run_with_own_descriptors(void* data, void (*work)(void*)) {
    if (is_only_thread()) {
        work(data);
        return;
    }
    auto apart = [&] {
        leave_shared_descriptors();
        work(data);
    };
    // The caller only waits, so the thread can have the rest of its stack.
    constexpr Word kept = 1024;
    const Word top = (reinterpret_cast<Word>(&apart) - kept) / 16 * 16;
    const long sleeps = sleeps_so_far();
    if (!fathom_call_in_thread(&apart, do_work<decltype(apart)>, reinterpret_cast<void*>(top))) {
        work(data);
        return;
    }
    own_sleeps += sleeps_so_far() - sleeps;
}

long sleeps_of_own() {
    return own_sleeps;
}

} // namespace fathom::preload
