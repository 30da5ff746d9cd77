// The symbols that Slurm loads: each hook calls the features behind one exception barrier.
#include "plugins/spank/feature.hpp"
#include "plugins/spank/options.hpp"

#include <slurm/slurm_version.h>

#include <cstdlib>

namespace fathom::spank {
namespace {

// One slurmstepd serves one step. Its tasks inherit both of these by fork.
std::optional<Step> this_step;
Status step_may_run;

int logged(const Status& status) {
    if (!status) {
        slurm_error("fathom: %s", status.error().message.c_str());
    }
    return status ? 0 : -1;
}

template <typename Subject>
Status until_failure(Status (*Feature::*hook)(Subject&), Subject& subject) {
    for (const Feature& feature : features()) {
        if (auto done = feature.*hook ? (feature.*hook)(subject) : Status(); !done) {
            return done;
        }
    }
    return {};
}

Step describe_step(spank_t handle) {
    Step step{handle};
    // Slurm is running on this file, so it is unreadable only while an admin replaces it.
    step.settings = load_settings().value_or(parse_settings("")).settings;
    spank_get_item(handle, S_JOB_ID, &step.job.job_id);
    spank_get_item(handle, S_JOB_UID, &step.job.uid);
    spank_get_item(handle, S_SLURM_RESTART_COUNT, &step.job.restarts);
    spank_get_item(handle, S_JOB_STEPID, &step.step_id);
    // From slurmstepd's own environment, which the job cannot set.
    const char* node = std::getenv("SLURMD_NODENAME");
    step.node = node != nullptr ? node : "";
    return step;
}

Status submit(spank_t handle) {
    Submission submission{handle};
    return until_failure(&Feature::submit, submission);
}

Status begin_step(spank_t handle) {
    this_step = describe_step(handle);
    return settle_options(*this_step).and_then([] {
        return until_failure(&Feature::begin_step, *this_step);
    });
}

Status begin_task(spank_t handle) {
    if (!step_may_run || !this_step) {
        return step_may_run;
    }
    this_step->handle = handle;
    return until_failure(&Feature::begin_task, *this_step);
}

// Every feature gets to tidy up, whatever became of the others.
void end_with(Status (*Feature::*hook)(Step&), spank_t handle) {
    if (!this_step) {
        return;
    }
    this_step->handle = handle;
    for (const Feature& feature : features()) {
        if (feature.*hook) {
            logged(without_exceptions([&] { return (feature.*hook)(*this_step); }));
        }
    }
}

} // namespace
} // namespace fathom::spank

using fathom::without_exceptions;
using namespace fathom::spank;

#pragma GCC visibility push(default)
extern "C" {

// SPANK_PLUGIN() would give these internal linkage in C++.
extern const char plugin_name[] = "fathom";
extern const char plugin_type[] = "spank";
extern const unsigned int plugin_version = SLURM_VERSION_NUMBER;
extern const unsigned int spank_plugin_version = 1;

int slurm_spank_init(spank_t handle, int count, char** arguments) {
    if (spank_context() == S_CTX_SLURMD || spank_context() == S_CTX_JOB_SCRIPT) {
        return 0;
    }
    logged(without_exceptions([&] {
        read_site_defaults({arguments, static_cast<std::size_t>(count)});
        if (spank_context() != S_CTX_REMOTE) {
            read_option_variables();
        }
        return register_options(handle);
    }));
    return 0;
}

int slurm_spank_init_post_opt(spank_t handle, int, char**) {
    if (is_switched_off()) {
        return 0;
    }
    if (spank_context() == S_CTX_REMOTE) {
        // Failing here would drain the node, so the failure waits for the tasks.
        step_may_run = without_exceptions([&] { return begin_step(handle); });
    } else if (spank_context() == S_CTX_LOCAL || spank_context() == S_CTX_ALLOCATOR) {
        // Slurm ignores what an "optional" plugin returns.
        if (logged(without_exceptions([&] { return submit(handle); })) != 0) {
            std::exit(EXIT_FAILURE);
        }
    }
    return 0;
}

int slurm_spank_task_init(spank_t handle, int, char**) {
    // This is the task's own process, so leaving it fails the task and nothing else.
    if (logged(without_exceptions([&] { return begin_task(handle); })) != 0) {
        std::_Exit(EXIT_FAILURE);
    }
    return 0;
}

int slurm_spank_task_exit(spank_t handle, int, char**) {
    end_with(&Feature::end_task, handle);
    return 0;
}

int slurm_spank_exit(spank_t handle, int, char**) {
    end_with(&Feature::end_step, handle);
    this_step.reset();
    return 0;
}
}
#pragma GCC visibility pop
