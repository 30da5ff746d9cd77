// The calls that start and end OpenSHMEM, where the preload decides what it may do.
#include "spank/shmem/preload/lifetime_calls.hpp"

#include "spank/preload/aside.hpp"
#include "spank/preload/binding.hpp"
#include "spank/shmem/preload/environment.hpp"
#include "spank/shmem/preload/heap.hpp"
#include "spank/shmem/preload/process.hpp"
#include "spank/shmem/preload/redirection.hpp"
#include "spank/shmem/preload/report.hpp"
#include "spank/shmem/preload/static_data.hpp"
#include "spank/shmem/preload/wrapper.hpp"

#include <cxxabi.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace fathom::shmem {
namespace {

using preload::Bound;
using preload::call;
using preload::Object;
using preload::Word;

constinit Next<int()> library_my_pe("shmem_my_pe");
constinit Next<int()> library_n_pes("shmem_n_pes");
constinit Next<void(int*)> library_query_thread("shmem_query_thread");

constinit std::atomic<bool> has_started = false; // Open MPI
constinit std::atomic<bool> other_has_started = false;
// The process between start and end. A forked child inherits the exit handler, and must skip it.
constinit std::atomic<pid_t> running_in = 0;

std::uint32_t requested_contexts() {
    std::string_view text = value_of(contexts_variable);
    return std::min<std::uint64_t>(take_number(text), largest_pool);
}

Direct requested_direct() {
    return direct_named(value_of(direct_variable)).value_or(Direct::off);
}

void name_open_mpi(open_mpi::Release release) {
    auto& name = report::contents().implementation;
    std::snprintf(name.data(), name.size(), "Open MPI %d.%d.%d", release.major, release.minor,
                  release.patch);
}

void describe_other(const Object& library) {
    auto& name = report::contents().implementation;
    if (void* describe = library.definition("shmem_info_get_name")) {
        std::array<char, 4096> vendor{};
        call(describe, vendor.data());
        std::copy_n(vendor.begin(), name.size() - 1, name.begin());
    }
    if (void* count = library.definition("shmem_n_pes")) {
        report::contents().pes = static_cast<int>(call(count));
    }
}

// Before the library has loaded its components, whose symbols would count as a caller's.
std::optional<Fact> reason_to_stand_aside(std::optional<open_mpi::Release> release) {
    if (!release || !open_mpi::is_tested(*release)) {
        return Fact::untested_library;
    }
    if (open_mpi::has_untested_components()) {
        return Fact::untested_components;
    }
    if (has_bypassing_caller()) {
        return Fact::bypassing_caller;
    }
    return std::nullopt;
}

// Unless static data is to be shared, this makes no collective call, so PEs need not agree.
void take_over(bool had_threads) {
    int level = 0;
    library_query_thread(&level);
    const bool thread_multiple = level == open_mpi::thread_multiple;
    const std::uint32_t contexts = thread_multiple ? requested_contexts() : 0;
    const Direct direct = requested_direct();
    if (contexts != requested_contexts()) {
        report::note(Fact::not_thread_multiple);
    }
    if (contexts == 0 && direct == Direct::off) {
        return;
    }
    heap::open();
    if (direct != Direct::off) {
        direct::open(library_n_pes(), direct);
    }
    if (direct == Direct::all) {
        share_static_data(library_my_pe(), had_threads);
    }
    if (pool::open(contexts, library_my_pe(), library_n_pes(), thread_multiple)) {
        threads::start_handling();
    }
}

// UCX's FUSE module starts a thread as it is loaded, which ends within moments.
bool has_lasting_threads() {
    constexpr int most_naps = 250;
    constexpr timespec nap{.tv_nsec = 2'000'000};
    for (int naps = 0; naps < most_naps && thread_count() > 1; ++naps) {
        ::nanosleep(&nap, nullptr);
    }
    return thread_count() > 1;
}

enum class Ending { orderly, abrupt };

void end(Ending ending) {
    if (running_in != ::getpid()) {
        return;
    }
    running_in = 0;
    // A global exit waits for no peer.
    if (ending == Ending::orderly && threads::are_handled()) {
        threads::stop_handling();
        pool::close();
    }
    report::write_final();
}

// Handlers run last to first, so this one comes before the library finalizes itself, which it does
// whatever the exit status. glibc has atexit only in a static library.
void note_start() {
    report::write();
    running_in = ::getpid();
    abi::__cxa_atexit([](void*) { end(Ending::orderly); }, nullptr, nullptr);
}

bool is_of_open_mpi(Bound bound) {
    return wrapped_library().holds(bound.definition());
}

// `start_library` tells whether it succeeded.
[[gnu::noinline]] void start_open_mpi(auto start_library, bool wants_threads) {
    const auto release = open_mpi::release();
    const auto obstacle = reason_to_stand_aside(release);
    const bool had_threads = requested_direct() == Direct::all && has_lasting_threads();
    const bool expects_pool = wants_threads && !obstacle && requested_contexts() > 0;
    prepare_environment(release, expects_pool);
    if (wants_threads && !obstacle) {
        BiasedLock::enable_favours();
    }
    if (release) {
        // Now, since the library may abort for the very reason that the report gives.
        name_open_mpi(*release);
        report::write();
    }
    if (!start_library()) {
        has_started = false;
        return;
    }
    report::contents().pes = library_n_pes();
    if (obstacle || !open_mpi::bind()) {
        report::note(obstacle.value_or(Fact::untested_components));
    } else {
        take_over(had_threads);
    }
    note_start();
}

// The function is another library's, or that of a profiler which stands before Open MPI.
[[gnu::noinline]] void start_other(Bound bound, auto start_library) {
    preload::on_own_stack([] { prepare_environment(open_mpi::release(), false); });
    if (!start_library()) {
        return;
    }
    preload::on_own_stack([&] {
        if (const auto release = open_mpi::release(); release && open_mpi::has_started()) {
            name_open_mpi(*release);
            report::contents().pes = library_n_pes();
            report::note(Fact::bypassing_caller);
        } else {
            describe_other(preload::object_at(bound.definition()));
            report::note(Fact::untested_library);
        }
        note_start();
    });
}

Word start(Bound bound, Word first, Word second, bool has_status) {
    Word status = 0;
    const auto start_library = [&] {
        status = call(bound.next(), first, second);
        return !has_status || static_cast<int>(status) == 0;
    };
    if (is_of_open_mpi(bound) && !has_started.exchange(true)) {
        start_open_mpi(start_library,
                       has_status && static_cast<int>(first) == open_mpi::thread_multiple);
    } else if (!has_started && !other_has_started.exchange(true)) {
        start_other(bound, start_library);
    } else {
        start_library();
    }
    return status;
}

template <bool has_status>
Word wrap_start(Bound bound, Word first, Word second) {
    return start(bound, first, second, has_status);
}

template <Ending ending>
Word wrap_end(Bound bound, Word status) {
    if (is_of_open_mpi(bound) || !has_started) {
        end(ending);
    }
    return call(bound.next(), status);
}

} // namespace

void* lifetime_wrapper_for(const char* name) {
    const std::string_view wanted = name;
    if (wanted == "shmem_init" || wanted == "start_pes") {
        return reinterpret_cast<void*>(wrap_start<false>);
    }
    if (wanted == "shmem_init_thread") {
        return reinterpret_cast<void*>(wrap_start<true>);
    }
    if (wanted == "shmem_global_exit" || wanted == "globalexit") {
        return reinterpret_cast<void*>(wrap_end<Ending::abrupt>);
    }
    return wanted == "shmem_finalize" ? reinterpret_cast<void*>(wrap_end<Ending::orderly>)
                                      : nullptr;
}

} // namespace fathom::shmem
