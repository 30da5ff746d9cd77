// Finds the step's folder when the probe is loaded, and tells it what the probe could not reach.
#include "spank/variance/probe/arrival.hpp"

#include "spank/preload/exec.hpp"
#include "spank/preload/launch.hpp"
#include "spank/preload/step_file.hpp"
#include "spank/variance/probe/obstacle_note.hpp"

namespace fathom::variance {
namespace {

// A copy, since env -i clears its own environment before it starts a program.
constinit preload::FixedText<512> folder_at_load;

// Likewise. Slurm leaves a prolog's SLURM_SCRIPT_CONTEXT set for the task, so that tells only that
// there is a prolog.
bool is_in_epilog = false;
std::uint32_t task_with_prolog = 0;

// Until its prologs have ended, the task's process is a fork of slurmstepd.
bool is_in_prolog() {
    if (task_with_prolog == 0) {
        return false;
    }
    std::array<char, 16> name{};
    preload::RawFile(preload::FixedText<32>("/proc/", task_with_prolog, "/comm").c_str(), O_RDONLY)
        .read(name.data(), name.size() - 1);
    return std::string_view(name.data()).starts_with("slurmstepd");
}

const char* folder_in_environment() {
    const char* folder = preload::value_in(environ, srun_folder_variable);
    return folder != nullptr ? folder : preload::value_in(environ, preload::folder_variable);
}

void announce_arrival(const char* folder) {
    const auto remove_note = [&](const Obstacle& obstacle) {
        return ::syscall(SYS_unlinkat, AT_FDCWD,
                         note_path(folder, obstacle, preload::process_id()).c_str(), 0) == 0;
    };
    const char* context = preload::value_in(environ, "SLURM_SCRIPT_CONTEXT");
    if (context != nullptr) {
        is_in_epilog = std::strcmp(context, "epilog_task") == 0;
        task_with_prolog = preload::first_number({"SLURM_TASK_PID"});
    }
    // A prolog is a child of the task's process.
    if (!remove_note(unreached) && context != nullptr && !remove_note(prolog)) {
        ::syscall(SYS_renameat, AT_FDCWD, note_path(folder, unreached, ::getppid()).c_str(),
                  AT_FDCWD, note_path(folder, prolog, ::getppid()).c_str());
    }
}

[[gnu::constructor]] void arrive() {
    if (const char* folder = folder_in_environment()) {
        folder_at_load.assign(folder);
        const preload::KeepErrno keep;
        announce_arrival(folder);
    }
}

} // namespace

// The constructors of the program's libraries run before the probe's.
const char* step_folder() {
    return folder_at_load.view().empty() ? folder_in_environment() : folder_at_load.c_str();
}

} // namespace fathom::variance

void fathom::preload::on_obstacle(const Obstacle& obstacle, const char* program) {
    // What the site runs around a task is not why the step lacks a profile.
    if (!variance::is_in_epilog && !variance::is_in_prolog()) {
        variance::note_obstacle(variance::step_folder(), obstacle,
                                program != nullptr ? program : program_invocation_short_name);
    }
}
