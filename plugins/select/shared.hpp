// What slurmctld's calls and Fathom's threads have in common.
#pragma once

#include "common/settings.hpp"
#include "plugins/select/captions.hpp"
#include "plugins/select/placer.hpp"
#include "plugins/slurm/controller.hpp"
#include "plugins/slurm/job_watch.hpp"
#include "plugins/slurm/view_reader.hpp"
#include "select/forecast/outlook.hpp"
#include "select/live/waits.hpp"

#include <atomic>
#include <memory>

namespace fathom::planner {

// One reading of slurm.conf.
struct Setup {
    Settings settings;
    std::string problem; // the first bad setting
    slurm::Configuration slurm;
};

struct Shared {
    std::atomic<std::shared_ptr<const Setup>> setup;

    // Slurm's job lock guards these three.
    slurm::Priorities priorities;
    slurm::ViewReader reader{priorities};
    Placer placer{reader};

    slurm::JobWatch jobs;
    live::Waits waits;
    Captions captions;

    // The latest of each. The plan is as the planner made it, with no names or forecasts.
    std::atomic<std::shared_ptr<const live::Plan>> plan;
    std::atomic<std::shared_ptr<const forecast::Outlook>> outlook{
        std::make_shared<const forecast::Outlook>()};
    std::atomic<bool> lacks_forecasts = false; // for some job of that plan

    // The forecasts' thread asks for a scene, and the planner clears that once it has left one.
    std::atomic<bool> wants_scene = false;
    std::atomic<std::shared_ptr<const forecast::Scene>> scene;

    // When the lifts were last confirmed; the epoch if there are none to watch.
    std::atomic<Timestamp> planned;

    // How long the recorder last held the locks, which counts with each pass.
    std::atomic<std::chrono::microseconds> last_sweep;

    // Leaves order and placement to stock Slurm, until the next pass. Takes the write lock.
    void stand_down() {
        const slurm::Lock lock(slurm::Lock::Jobs::write);
        placer.install(nullptr);
        priorities.restore_all();
        planned = Timestamp();
    }
};

} // namespace fathom::planner
