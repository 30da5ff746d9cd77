// Answers slurmctld's calls to the select plugin, and starts and stops Fathom's threads.
#include "plugins/select/allocation_hook.hpp"
#include "plugins/select/forecasting.hpp"
#include "plugins/select/planning.hpp"
#include "plugins/select/publishing.hpp"
#include "plugins/select/recorder.hpp"
#include "plugins/slurm/job_updates.hpp"

#include <unistd.h>

#include <cstdlib>

namespace fathom::slurm {
namespace {

struct Core {
    pid_t process = ::getpid();
    planner::Shared shared;
    planner::Worker planning;
    planner::Worker recording;
    planner::Worker forecasting;
    planner::Worker publishing;
    std::atomic<bool> follows_waits = false;
};

Core& core() {
    // Never destroyed: slurmctld's threads run on while it exits.
    static Core& instance = *new Core;
    return instance;
}

template <typename Task>
void start(planner::Worker& worker, const char* name) {
    const auto task = std::make_shared<Task>(core().shared);
    worker.start(name, {[task] { task->step(); }, [task] { task->finish(); }});
}

std::shared_ptr<const planner::Setup> read_setup() {
    planner::Setup setup{.slurm = configuration()};
    const ParsedSettings parsed = parse_settings(setup.slurm.scheduler_parameters);
    setup.settings = parsed.settings;
    for (const std::string& problem : parsed.problems) {
        log_error(problem + "; scheduling as stock Slurm");
        setup.problem = parsed.problems.front();
    }
    return std::make_shared<const planner::Setup>(std::move(setup));
}

// After a start, a takeover, or a time in mode off.
void resume_waits(const planner::Setup& setup) {
    const bool follows = setup.settings.mode != Mode::off;
    if (!core().follows_waits.exchange(follows) && follows) {
        auto saved = live::read_waits(setup.slurm.state_folder);
        if (!saved) {
            log_error("the reasons for earlier waits are lost: " + saved.error().message);
        }
        core().shared.waits.resume(std::move(saved).value_or(live::SavedWaits()), now());
    }
}

} // namespace

void on_configured() {
    // The nodes may have been renumbered.
    core().shared.placer.install(nullptr);
    const auto setup = read_setup();
    resume_waits(*setup);
    if (core().shared.setup.exchange(setup) == nullptr) {
        // slurmctld exits without calling a plugin's fini().
        (void)std::atexit(on_stopping);
    }
    // A planner can stall before its first pass too.
    if (setup->settings.mode == Mode::on) {
        core().shared.planned = now();
        guard_job_updates(core().shared.priorities);
    }
    start<planner::Recorder>(core().recording, "fathom-record");
    start<planner::Planning>(core().planning, "fathom-plan");
    start<planner::Forecasting>(core().forecasting, "fathom-forecast");
    start<planner::Publishing>(core().publishing, "fathom-publish");
    for (const planner::AllocationHook& hook : planner::allocation_hooks()) {
        if (hook.configure != nullptr) {
            hook.configure(setup->settings);
        }
    }
}

void on_possibility_test(const JobTest& test) {
    for (const planner::AllocationHook& hook : planner::allocation_hooks()) {
        hook.mask_impossible(test);
    }
}

bool on_job_test(const JobTest& test, const std::function<bool()>& stock) {
    // It gets its turn in the next cycle, for what it is now.
    if (test.purpose == JobTest::Purpose::backfill &&
        core().shared.priorities.has_void_lift(test.job_id)) {
        return false;
    }
    const auto place = [&] { return core().shared.placer.choose(test, stock); };
    if (!planner::choose_through(planner::allocation_hooks(), test, std::ref(place))) {
        return false;
    }
    if (test.purpose != JobTest::Purpose::start) {
        return true;
    }
    core().shared.priorities.restore(*test.job);
    return true;
}

// It meets the priorities that stock Slurm would have, and the next pass lifts them again.
void on_immediate_request() {
    core().shared.priorities.restore_all();
    core().planning.wake();
}

void on_stopping() {
    // A child that slurmctld forked has no such threads.
    if (::getpid() != core().process) {
        return;
    }
    core().planning.stop();
    core().recording.stop();
    core().publishing.stop();
    core().forecasting.stop();
    core().follows_waits = false;
}

void on_job_start(job_record* job) {
    core().shared.reader.note_start(*job);
    core().shared.placer.note_start(*job);
}

void on_step_end(const SlurmStep& step) {
    core().shared.jobs.note_end(step);
}

void on_job_end(job_record* job) {
    planner::Shared& shared = core().shared;
    shared.jobs.note_end(*job);
    // Jobs that are cleaned up while Slurm reads its state may end before the first setup.
    if (const auto setup = shared.setup.load(); setup && setup->settings.mode != Mode::off) {
        shared.reader.note_end(*job);
        shared.placer.note_end(*job);
        core().planning.wake();
    }
}

} // namespace fathom::slurm
