// When a process and its threads begin and stop being recorded.
#pragma once

#include "spank/variance/probe/thread_state.hpp"

#include <atomic>

namespace fathom::variance {

// Whether the process uses MPI, OpenSHMEM or OpenMP, whose calls give its threads their states.
[[gnu::visibility("hidden")]] extern std::atomic<bool> has_runtime;

// Before the first call.
void begin_process();

// After MPI or OpenSHMEM has started, and before it ends. A process may have several.
void start_runtime(Family family);
void finish_runtime();

// For a process that leaves through _exit, as forked workers do.
void finish_without_destructors();

// A core has few counters, and the program's own use of them comes first.
void leave_counters_to_program();

// Has the report say that some calls went unseen.
void note_unwatched_calls();

} // namespace fathom::variance
