// Spools a record for each job that ends, and watches over the planner.
#include "plugins/select/recorder.hpp"

#include "common/record/spool.hpp"

namespace fathom::planner {
namespace {

// The planner confirms its lifts every few seconds.
constexpr Seconds lifts_expire{20};

} // namespace

void Recorder::spool_endings() {
    if (slurm::has_changed_since(swept_)) {
        swept_ = now();
        const slurm::Lock lock(slurm::Lock::Jobs::read);
        shared_.endings.sweep();
    }
    const auto setup = shared_.setup.load();
    const Settings& settings = setup->settings;
    for (const JobFacts& job : shared_.endings.take()) {
        const Timestamp end = job.end.value_or(now());
        std::optional<ScheduleNote> note;
        // A job that ended before a restart has its note already, or none that is known.
        if (settings.mode != Mode::off && end >= began_) {
            note = shared_.waits.take(job.key.job_id, job.array_job_id, job.start.value_or(end));
            note->mode = name_of(settings.mode);
            note->policy = settings.policy;
        }
        spooling_.unless(spool_job(settings, job, note));
    }
}

void Recorder::watch_planner() {
    const Timestamp planned = shared_.planned;
    if (planned != Timestamp() && now() - planned > lifts_expire) {
        slurm::log_error("the planner has stalled; scheduling as stock Slurm until it is back");
        shared_.stand_down();
    }
}

void Recorder::step() {
    watch_planner();
    spool_endings();
}

void Recorder::finish() {
    shared_.stand_down();
    spool_endings();
}

} // namespace fathom::planner
