// The linker sends the probe's system calls here, and rdpmc faults where no real counter is mapped.
#include "tests/variance/counters/simulated_core.hpp"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <bit>
#include <csignal>
#include <set>

extern "C" long __real_syscall(long number, ...);

namespace fathom::variance {
namespace {

constexpr int register_width = 48;

bool is_simulated = false;
std::set<perf_event_mmap_page*> pages;
// Negative, as the kernel leaves a register, and about to wrap.
std::uint64_t counter_register = -std::uint64_t{250};

void execute_rdpmc(int, siginfo_t*, [[maybe_unused]] void* context) {
#ifdef __x86_64__
    greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    if (*std::bit_cast<const std::uint16_t*>(registers[REG_RIP]) == 0x330f) {
        const std::uint64_t value = counter_register % (1ULL << register_width);
        registers[REG_RAX] = static_cast<greg_t>(value & UINT32_MAX);
        registers[REG_RDX] = static_cast<greg_t>(value >> 32);
        registers[REG_RIP] += 2;
        return;
    }
#endif
    ::signal(SIGSEGV, SIG_DFL);
}

long map_event_page() {
    auto* page = static_cast<perf_event_mmap_page*>(::mmap(nullptr, sizeof(perf_event_mmap_page),
                                                           PROT_READ | PROT_WRITE,
                                                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    ::madvise(page, sizeof *page, MADV_DONTFORK);
    page->index = 1;
    page->cap_user_rdpmc = 1;
    page->pmc_width = register_width;
    pages.insert(page);
    return std::bit_cast<long>(page);
}

[[gnu::noinline]] long open_dummy(perf_event_attr event, long leader, long flags) {
    event.type = PERF_TYPE_SOFTWARE;
    event.config = PERF_COUNT_SW_DUMMY;
    return __real_syscall(SYS_perf_event_open, &event, 0L, -1L, leader, flags);
}

[[gnu::noinline]] long simulate(long number, long a, long b, long c, long d, long e) {
    if (number == SYS_perf_event_open) {
        return open_dummy(*std::bit_cast<const perf_event_attr*>(a), d, e);
    }
    if (number == SYS_mmap) {
        return map_event_page();
    }
    if (number == SYS_munmap) {
        pages.erase(std::bit_cast<perf_event_mmap_page*>(a));
    }
    return __real_syscall(number, a, b, c, d, e);
}

} // namespace

extern "C" long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
    return is_simulated ? simulate(number, a, b, c, d, e)
                        : __real_syscall(number, a, b, c, d, e, f);
}

void simulate_core() {
    struct sigaction action {};
    action.sa_sigaction = execute_rdpmc;
    action.sa_flags = SA_SIGINFO;
    ::sigaction(SIGSEGV, &action, nullptr);
    is_simulated = true;
}

void count_on_core(std::uint64_t events) {
    counter_register += events;
}

void displace_from_core(bool still) {
    for (perf_event_mmap_page* page : pages) {
        page->time_enabled += 1000;
        page->index = still ? 0 : 1;
    }
}

} // namespace fathom::variance
