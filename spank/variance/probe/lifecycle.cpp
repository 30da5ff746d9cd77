// When a process and its threads begin and stop being recorded. Until then the probe opens no file
// and takes no memory, which keeps it out of shells and tools.
#include "spank/variance/probe/lifecycle.hpp"

#include "spank/preload/aside.hpp"
#include "spank/preload/exec.hpp"
#include "spank/preload/seccomp.hpp"
#include "spank/preload/system.hpp"
#include "spank/variance/obstacle.hpp"
#include "spank/variance/probe/counter_loader.hpp"
#include "spank/variance/probe/recording_file.hpp"

#include <pthread.h>

#include <atomic>
#include <new>

// glibc has the first, and other libcs the second.
extern "C" [[gnu::weak]] int __register_atfork(void (*)(), void (*)(), void (*)(), void*);
#pragma weak pthread_atfork

namespace fathom::variance {

std::atomic<bool> has_runtime;

namespace {

// A thread is at work once it has waited this often and computed for this long. The first
// of a process needs more than a launcher such as mpirun takes to start.
constexpr std::uint32_t fewest_waits = 3;
constexpr std::chrono::milliseconds least_cpu_time{10};
constexpr std::chrono::milliseconds least_cpu_time_of_first{100};

// Its pages are touched only as they are needed.
struct Process {
    Recording* recording;
    TransitionPool pool;
    alignas(Recorder) std::array<std::array<std::byte, sizeof(Recorder)>, max_tracks> recorders;
};

// A child of vfork sees its parent's memory, and one of _Fork or clone has a copy of it.
std::atomic<pid_t> owner;
bool is_forked;

std::atomic<bool> opened;
std::atomic<bool> started;
std::atomic<int> runtimes;
std::atomic<bool> has_own_counters;
std::atomic<bool> has_unwatched_calls;
std::atomic<Process*> this_process;
constinit thread_local Recorder* finished_recorder = nullptr;

// False under a seccomp filter, which might forbid to ask.
bool is_owner() {
    const preload::Permit permit;
    return permit && owner == preload::process_id();
}

void note(const Obstacle& obstacle) {
    preload::if_unfiltered(
        [&] { preload::with_own_descriptors([&] { preload::on_obstacle(obstacle); }); });
}

// Of threads that get here at once, one opens and the others come back later.
Process* open_process(Model model) {
    if (opened.exchange(true)) {
        return this_process;
    }
    if (auto* process = static_cast<Process*>(preload::map_memory(sizeof(Process)))) {
        preload::with_own_descriptors([&] { process->recording = create_recording(model); });
        if (process->recording != nullptr) {
            this_process = process;
        } else {
            preload::unmap_memory(process, sizeof(Process));
        }
    } else {
        preload::with_own_descriptors([] { preload::on_obstacle(preload::no_address_space); });
    }
    return this_process;
}

void add_track(Process& process) {
    Recording& recording = *process.recording;
    const std::uint32_t track = claim(recording.track_count, max_tracks);
    this_thread.retired = track >= max_tracks;
    if (this_thread.retired) {
        return;
    }
    const CounterSource* counters = track == 0 && !has_own_counters ? load_counters() : nullptr;
    if (counters != nullptr) {
        recording.has_counters = 1;
    }
    note_allowed_cpus(recording);
    this_thread.recorder =
        new (process.recorders[track].data()) Recorder(recording, track, process.pool, counters);
}

void record_thread(Model model) {
    preload::if_unfiltered([&] {
        Process* process = is_owner() ? open_process(model) : nullptr;
        if (process != nullptr && this_thread.recorder == nullptr) {
            add_track(*process);
        }
        if (process != nullptr && model != Model::threads) {
            process->recording->model = static_cast<std::uint32_t>(model);
            process->recording->finished = 0;
        }
    });
}

void start_program(Family family) {
    has_runtime = started = true;
    if (!this_thread.retired) {
        record_thread(family == Family::mpi ? Model::mpi : Model::shmem);
    }
}

void finish_program() {
    Process* process = this_process;
    if (process == nullptr || !is_owner()) {
        return;
    }
    preload::if_unfiltered([&] {
        Recorder* recorder = this_thread.recorder;
        this_thread = {.retired = true};
        if (recorder != nullptr) {
            recorder->finish();
            finished_recorder = recorder;
        }
        process->recording->finished = 1;
    });
}

// The recording is the parent's, so the child starts over.
void forget_parent() {
    this_thread = {};
    finished_recorder = nullptr;
    this_process = nullptr;
    opened = false;
    is_forked = true;
    if (const preload::Permit permit; permit) {
        owner = preload::process_id();
    }
}

[[gnu::destructor]] void finish_at_exit() {
    // Counting them takes a lock, which a child may have inherited from another thread.
    if (!is_forked && is_owner() && preload::has_unseen_objects()) {
        note_unwatched_calls();
    }
    finish_without_destructors();
}

// By the CPU clocks.
bool is_at_work(Role role) {
    const preload::Permit permit;
    if (!permit) {
        return false;
    }
    // OpenMP's workers give the main thread time to be first, and so to have the counters.
    const bool is_worker = role == Role::barrier && ::syscall(SYS_gettid) != owner;
    const auto needed = opened ? least_cpu_time : least_cpu_time_of_first * (is_worker ? 2 : 1);
    const auto own = time_on(CLOCK_THREAD_CPUTIME_ID);
    // Tools with one thread take locks too.
    return own >= needed &&
           (role != Role::lock || time_on(CLOCK_PROCESS_CPUTIME_ID) - own >= least_cpu_time);
}

// It takes no system call. False if there is no recording.
bool note_filter_in_recording() {
    const Process* process = this_process;
    if (process != nullptr) {
        process->recording->met_filter = 1;
    }
    return process != nullptr;
}

} // namespace

void begin_process() {
    owner = preload::process_id();
    if (&__register_atfork != nullptr) {
        __register_atfork(nullptr, nullptr, forget_parent, nullptr);
    } else if (&pthread_atfork != nullptr) {
        ::pthread_atfork(nullptr, nullptr, forget_parent);
    }
}

void start_runtime(Family family) {
    ++runtimes;
    // A sequential stand-in for MPI may have come and gone before the real one.
    if (finished_recorder != nullptr) {
        this_thread = {.recorder = std::exchange(finished_recorder, nullptr)};
    }
    start_program(family);
}

void finish_runtime() {
    if (--runtimes <= 0) {
        finish_program();
    }
}

void consider_thread(Family family, Role role) {
    // The program's MPI_Init may have gone to another tool, such as Darshan.
    if ((family == Family::mpi || family == Family::shmem) && !started) {
        start_program(family);
        return;
    }
    ThreadState& thread = this_thread;
    if (role == Role::io || ++thread.waits_seen < fewest_waits + thread.next_check) {
        return;
    }
    // The CPU clock takes a system call, so it is read ever more rarely.
    thread.next_check = thread.waits_seen + thread.waits_seen / 8 - fewest_waits;
    if (is_at_work(role)) {
        record_thread(Model::threads);
    }
}

void finish_without_destructors() {
    if (this_thread.is_in_call(FATHOM_FRAME)) {
        return;
    }
    finish_program();
    // Nothing leaves a region but the program's exit.
    const auto matters = [](const void* detail) {
        const auto* function = static_cast<const Call*>(detail);
        return is_missed_if_unseen(function) && function->role != Role::region;
    };
    if (preload::has_unreturned_first_call(matters)) {
        note(unreturned_call);
    }
}

void leave_counters_to_program() {
    has_own_counters = true;
}

void note_unwatched_calls() {
    if (!has_unwatched_calls.exchange(true)) {
        note(unwatched_calls);
    }
}

} // namespace fathom::variance

void fathom::preload::before_filter() {
    using namespace variance;
    this_thread.recorder = nullptr;
    this_thread.retired = true;
    if (!note_filter_in_recording()) {
        note(seccomp_filter);
    }
}

void fathom::preload::on_unseen_filter() {
    variance::note_filter_in_recording();
}
