// OpenMP: GCC's runtime through its entry points, and LLVM's and Intel's through the tool
// interface.
#include "spank/variance/probe/openmp.hpp"

#include "spank/variance/probe/lifecycle.hpp"

#include <cstdlib>

extern "C" [[gnu::weak]] void __tsan_init();

// The linker puts these around the probe's code.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start;
extern "C" [[gnu::visibility("hidden")]] const char _etext;

namespace fathom::variance {
namespace {

// Of the region that the thread is in.
constinit thread_local const char* present_body = nullptr;

// A wait whose end is seen in another call than its start.
[[gnu::noinline]] void begin_waiting(const void* site) {
    if (!has_runtime.load(std::memory_order_relaxed)) {
        has_runtime = true;
    }
    if (!this_thread.is_in_call(FATHOM_FRAME) && is_recorded(Family::openmp, Role::barrier)) {
        begin_call(in_openmp, site, 0, Role::barrier);
    }
}

void end_waiting() {
    end_call(in_openmp);
}

struct Region {
    Word body;
    Word data;
};

// What the runtime runs on each thread, in place of the region's body.
void run_region(const Region* region) {
    const auto* body = reinterpret_cast<const char*>(region->body);
    const char* outer = std::exchange(present_body, body);
    end_waiting();
    call(reinterpret_cast<void*>(region->body), region->data);
    // Sites are return addresses, which lie just after what they stand for.
    begin_waiting(body + 1);
    present_body = outer;
}

// libgomp looks into the data of a region with task reductions, but that has a function of its own.
template <typename... Words>
Word start_region(Bound bound, Word body, Word data, Words... rest) {
    FATHOM_LEAVE_ON_UNWINDING;
    const Region region{body, data};
    begin_waiting(__builtin_return_address(0));
    const Word result = call(bound.next(), &run_region, &region, rest...);
    end_waiting();
    return result;
}

Word wait_at_barrier(Bound bound) {
    FATHOM_LEAVE_ON_UNWINDING;
    const void* site = __builtin_return_address(0);
    // A barrier that ends the body is reached by a jump, and so seems to be called by run_region.
    const bool ends_body = present_body != nullptr && site >= &__ehdr_start && site < &_etext;
    begin_waiting(ends_body ? present_body + 2 : site);
    const Word result = call(bound.next());
    end_waiting();
    return result;
}

// The parts of the tool interface (OpenMP 5.0, chapter 4) that are used.
constexpr int ompt_callback_sync_region = 23;
constexpr int ompt_scope_begin = 1;
constexpr int ompt_sync_region_taskwait = 5;
constexpr int ompt_sync_region_reduction = 7;

void on_sync_region(int kind, int endpoint, void*, void*, const void* site) {
    // Only barriers: tasks run inside the kinds between these.
    if (kind >= ompt_sync_region_taskwait && kind <= ompt_sync_region_reduction) {
        return;
    }
    if (endpoint == ompt_scope_begin) {
        // Workers get no address for the barrier that ends a region.
        begin_waiting(site != nullptr ? site : reinterpret_cast<void*>(&on_sync_region));
    } else {
        end_waiting();
    }
}

int start_tool(void* (*look_up)(const char*), int, void*) {
    call(look_up("ompt_set_callback"), ompt_callback_sync_region, &on_sync_region);
    return 1;
}

void stop_tool(void*) {}

struct Tool {
    int (*start)(void* (*)(const char*), int, void*);
    void (*stop)(void*);
    void* data;
};

Tool tool;

// A runtime takes one tool, so the user's own comes first, as does the one that ThreadSanitizer
// needs.
Word offer_tool(Bound bound, Word version, Word runtime) {
    const Word other = call(bound.next(), version, runtime);
    if (other != 0 || std::getenv("OMP_TOOL_LIBRARIES") != nullptr || &__tsan_init != nullptr) {
        return other;
    }
    tool = {start_tool, stop_tool};
    return reinterpret_cast<Word>(&tool);
}

} // namespace

void* openmp_wrapper(const Call& function) {
    if (function.role == Role::region) {
        return preload::for_words(function.words,
                                  []<typename Body, typename Data, typename... Rest>() {
                                      return &start_region<Rest...>;
                                  });
    }
    return function.role == Role::tool ? reinterpret_cast<void*>(offer_tool)
                                       : reinterpret_cast<void*>(wait_at_barrier);
}

} // namespace fathom::variance
