// What slurmctld's calls, the planner's thread and the recorder's thread have in common.
#pragma once

#include "common/settings.hpp"
#include "plugins/select/placer.hpp"
#include "plugins/slurm/controller.hpp"
#include "plugins/slurm/job_watch.hpp"
#include "plugins/slurm/view_reader.hpp"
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
