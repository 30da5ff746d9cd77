// variance-count [simulated]: drives the probe's counters through fragments of 100 page faults, or
// of 100 events on a simulated core, and prints what they counted.
#include "spank/preload/aside.hpp"
#include "spank/variance/probe/counter_loader.hpp"
#include "tests/variance/counters/simulated_core.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>

namespace fathom::variance {
namespace {

constexpr int fragment_events = 100;

const CounterSource* counters;

std::uint64_t count_fragment() {
    const auto page = static_cast<std::size_t>(::getpagesize());
    auto* memory =
        static_cast<volatile char*>(::mmap(nullptr, fragment_events * page, PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    ::madvise(const_cast<char*>(memory), fragment_events * page, MADV_NOHUGEPAGE);
    counters->begin_fragment();
    for (int touched = 0; touched < fragment_events; ++touched) {
        memory[touched * page] = 1;
    }
    count_on_core(fragment_events);
    return counters->end_fragment();
}

// The first fragment may fault on the program's own pages as well.
void print_fragment(const char* when) {
    count_fragment();
    std::printf("%s %" PRIu64 "\n", when, count_fragment());
}

void print_stages() {
    count_fragment();
    counters->end_period();
    for (int stage = 0; stage < 3; ++stage) {
        count_fragment();
        const Counters period = counters->end_period();
        std::printf("stage");
        for (const float cycles : period.cycles.values) {
            std::printf(" %.0f", cycles / period.all_instructions);
        }
        std::printf("\n");
    }
}

void print_descriptors() {
    std::printf("descriptors");
    for (int number = STDERR_FILENO + 1; number < 2048; ++number) {
        if (const int flags = ::fcntl(number, F_GETFD); flags >= 0) {
            std::printf(" %d%s", number, flags == FD_CLOEXEC ? "" : " inherited");
        }
    }
    std::printf("\n");
}

void print_stack() {
    constexpr char paint = 0x5a;
    alignas(16) static std::array<char, 16384> stack;
    stack.fill(paint);
    ucontext_t caller{};
    ucontext_t callee{};
    ::getcontext(&callee);
    callee.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
    callee.uc_link = &caller;
    ::makecontext(
        &callee, [] { counters->begin_fragment(), counters->end_fragment(); }, 0);
    ::swapcontext(&caller, &callee);
    const auto* used = std::ranges::find_if(stack, [](char byte) { return byte != paint; });
    std::printf("stack %td\n", stack.end() - used);
}

// _Fork runs no handler, so the probe goes on in the child as if it were the parent.
void print_child() {
    std::fflush(stdout);
    if (::_Fork() == 0) {
        print_fragment("child");
        counters->end_period();
        counters = load_counters();
        print_fragment("child afresh");
        print_descriptors();
        std::fflush(stdout);
        ::_exit(0);
    }
    ::wait(nullptr);
    print_fragment("parent");
}

void print_displaced() {
    counters->begin_fragment();
    count_on_core(fragment_events);
    displace_from_core(false);
    std::printf("displaced meanwhile %" PRIu64 "\n", counters->end_fragment());
    displace_from_core(true);
    print_fragment("displaced");
    displace_from_core(false);
}

} // namespace
} // namespace fathom::variance

int main(int count, char**) {
    using namespace fathom::variance;
    const bool is_simulated = count > 1;
    ::closefrom(STDERR_FILENO + 1);
    if (is_simulated) {
        simulate_core();
    }
    counters = load_counters();
    if (counters == nullptr) {
        std::puts("no counters");
        return 0;
    }
    print_fragment("fragment");
    print_stages();
    print_child();
    is_simulated ? print_displaced() : print_stack();
    ::closefrom(STDERR_FILENO + 1);
    print_fragment("all closed");
    counters->end_period();
    print_fragment("next period");
}

// This program has one thread.
void fathom::preload::run_with_own_descriptors(void* data, void (*work)(void*)) {
    work(data);
}
