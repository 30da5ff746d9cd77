// What can keep the probe out of a program. Whoever meets an obstacle leaves a note in the step's
// folder, so that the report can give the reason: a link PREFIX<name>.<number> whose target is the
// program's name. A link takes no page and no descriptor.
#pragma once

#include "spank/preload/obstacle.hpp"

#include <array>
#include <string_view>

namespace fathom::variance {

using preload::Obstacle;

inline constexpr std::string_view obstacle_prefix = "variance.obstacle.";
inline constexpr std::size_t longest_program_name = 63;
inline constexpr unsigned programs_named = 4; // for each obstacle

inline constexpr Obstacle not_installed{"missing", "the node lacks the probe, variance_probe.so",
                                        "the admin has to install it"};

inline constexpr Obstacle unwatched_calls{
    "unwatched",
    "some calls could not be watched safely, and count as computation: those through a "
    "pointer to an MPI or OpenMP function, or from a library that was opened out of the "
    "probe's sight, as with dlmopen"};

inline constexpr Obstacle unreturned_call{
    "unreturned",
    "a lazily bound library's first call of an MPI, OpenSHMEM or OpenMP function never returned, "
    "as after an exception, so any later ones could not be watched and count as computation",
    "set LD_BIND_NOW=1"};

inline constexpr Obstacle seccomp_filter{
    "seccomp", "a program asked for a seccomp filter, which might kill it for the probe's system "
               "calls, so it ran unwatched from then on"};

// Only in a folder that release 0.1 or 0.2 has left.
inline constexpr Obstacle too_many_programs{
    "many", "a rank ran more programs in one step than the probe kept files for", nullptr, true};

// Slurm runs the prologs after the SPANK plugin's last hook, so nobody sees the environment that a
// task gets. The plugin leaves the first of these notes, numbered by the task's process. The probe
// makes it the second if it finds itself in a prolog, and removes it once it is in the task.
inline constexpr Obstacle unreached{
    "unreached",
    "the probe never arrived in a task, so Slurm or another plugin changed its LD_PRELOAD, "
    "put it in a container, or ran another program in its place"};
inline constexpr Obstacle prolog{
    "prolog", "a TaskProlog or --task-prolog replaced or unset LD_PRELOAD for a task",
    "have it print export LD_PRELOAD=LIBRARY:$LD_PRELOAD"};

// What those two mean while the step runs, and if a task failed.
inline constexpr Obstacle unreached_so_far{"unreached",
                                           "the probe has not arrived in a task so far"};
inline constexpr Obstacle prolog_so_far{
    "prolog", "a task has yet to get past its TaskProlog or --task-prolog, or had its LD_PRELOAD "
              "replaced or unset by that prolog"};
inline constexpr Obstacle unreached_or_failed{
    "unreached", "a task could not be started, or failed where the probe had not arrived"};
inline constexpr Obstacle prolog_or_failed{
    "prolog", "a task never got past its TaskProlog or --task-prolog, could not be started, or "
              "had its LD_PRELOAD replaced or unset by that prolog"};

// In the order of the report.
inline constexpr std::array obstacles{
    &not_installed,
    &prolog,
    &unreached,
    &unwatched_calls,
    &unreturned_call,
    &seccomp_filter,
    &preload::no_room,
    &preload::file_size_limit,
    &preload::no_descriptor,
    &preload::no_address_space,
    &preload::backlog,
    &too_many_programs,
    &preload::dropped_preload,
    &preload::dropped_folder,
    &preload::static_program,
    &preload::foreign_program,
    &preload::privileged_program,
    &preload::valgrind,
    &preload::other_launcher,
    &preload::clean_container,
    &preload::hidden_folder,
    &preload::container,
};

} // namespace fathom::variance
