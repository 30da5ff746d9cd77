// Spools what happens to each job, and watches over the planner.
#include "plugins/select/recorder.hpp"

#include "common/spool/admin_comments.hpp"
#include "plugins/select/stopwatch.hpp"

namespace fathom::planner {
namespace {

// The planner confirms its lifts every few seconds.
constexpr Seconds lifts_expire{20};

constexpr Seconds between_saves_of_waits{45};
constexpr Seconds between_reports_of_losses{60};

} // namespace

// Slurm lists a job for some minutes after its end, and a later note would replace the true one.
bool Recorder::is_due_a_note(const JobFacts& job) {
    return job.end && (*job.end > began_ || job.submit >= began_ ||
                       shared_.waits.owes(job.key.job_id, job.submit, *job.end));
}

void Recorder::save_waits(bool is_final) {
    saved_ = now();
    if (const auto setup = shared_.setup.load(); setup->settings.mode != Mode::off) {
        live::SavedWaits waits = shared_.waits.save();
        waits.is_final = is_final;
        saving_.unless(live::write_waits(setup->slurm.state_folder, waits));
    }
}

void Recorder::spool_pieces() {
    // Slurm sets some facts, such as when a job became eligible, without marking a change.
    if (slurm::has_changed_since(swept_) || shared_.jobs.is_behind() ||
        std::chrono::abs(now() - swept_) > Seconds(5)) {
        swept_ = now();
        std::chrono::microseconds locked{};
        {
            const slurm::Lock lock(slurm::Lock::Jobs::read);
            const Stopwatch stopwatch(locked);
            shared_.jobs.sweep();
        }
        shared_.last_sweep = locked;
    }
    const auto setup = shared_.setup.load();
    const Settings& settings = setup->settings;
    for (Piece& piece : shared_.jobs.take()) {
        if (piece.facts) {
            shared_.captions.note(*piece.facts);
        }
        if (const auto& job = piece.facts;
            job && settings.mode != Mode::off && is_due_a_note(*job)) {
            piece.schedule = shared_.waits.take(job->key.job_id, job->array_job_id, job->submit,
                                                job->start.value_or(*job->end));
            piece.schedule->mode = name_of(settings.mode);
            piece.schedule->policy = settings.policy;
        }
        backlog_.add(std::move(piece));
    }
    spooling_.unless(backlog_.flush(Spool(settings.spool)));
    if (std::chrono::abs(now() - reported_) >= between_reports_of_losses) {
        report_losses(backlog_.take_losses());
    }
}

void Recorder::report_losses(std::size_t count) {
    if (count > 0) {
        reported_ = now();
        slurm::log_error(
            fmt::format("lost {} pieces of job records, which the spool did not take", count));
    }
}

void Recorder::set_admin_comments() {
    const auto setup = shared_.setup.load();
    if (!setup->settings.admin_comment) {
        return;
    }
    if (const auto comments = take_comments(Spool(setup->settings.spool)); !comments.empty()) {
        const slurm::Lock lock(slurm::Lock::Jobs::write);
        for (const AdminComment& comment : comments) {
            shared_.jobs.set_admin_comment(comment.job_id, comment.submit, comment.text);
        }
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
    spool_pieces();
    set_admin_comments();
    if (std::chrono::abs(now() - saved_) >= between_saves_of_waits) {
        save_waits(false);
    }
}

void Recorder::finish() {
    shared_.stand_down();
    spool_pieces();
    save_waits(true);
    report_losses(backlog_.take_losses() + backlog_.size());
}

} // namespace fathom::planner
