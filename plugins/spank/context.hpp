// What a feature sees of the submitting command, and of a step on its node.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/record/record.hpp"
#include "common/settings.hpp"
#include "plugins/spank/core.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace fathom::spank {

// The option's checked value: the user's, else the site's default.
std::optional<std::string> option_value(std::string_view name);

// Whether that value is the user's.
bool user_chose(std::string_view name);

// One line on the user's standard error, from submit or begin_task.
void tell_user(std::string_view message);

struct Submission {
    spank_t handle;

    // Sends a hint with the job. slurmctld finds it in the job's spank_job_env, and the steps of
    // sbatch and salloc have it as SLURM_SPANK_<name>. It is the user's word.
    [[nodiscard]] Status send_hint(const char* name, const std::string& value) const;
};

struct Step {
    spank_t handle;
    Settings settings;
    RunKey job;
    std::uint32_t step_id = 0;
    std::string node;

    // A feature sets these in begin_step. The step then gets a folder in the spool, which
    // step_folder_variable names to its tasks.
    bool wants_variance = false;
    bool wants_shmem = false;

    // That folder, which root must not take from the job's environment. Empty if there is none.
    Path folder;

    // The environment of the step's tasks; in begin_task, of that task alone.
    [[nodiscard]] std::optional<std::string> get(const char* variable) const;
    void set(const char* variable, const std::string& value) const;
    void unset(const char* variable) const;

    // The tasks' command line and environment, as execve takes them.
    [[nodiscard]] char** arguments() const;
    [[nodiscard]] char** environment() const;

    // Adds a library of lib/fathom to LD_PRELOAD, once, and keeps what the user has there. It stays
    // out if the task starts a container that lacks it.
    void preload(std::string_view library) const;
    // Takes it out again, for a step that inherited it and does not want it.
    void do_not_preload(std::string_view library) const;
};

} // namespace fathom::spank
