// Spools what happens to each job, and watches over the planner.
#include "plugins/select/recorder.hpp"

#include "common/spool/admin_comments.hpp"

namespace fathom::planner {
namespace {

// The planner confirms its lifts every few seconds.
constexpr Seconds lifts_expire{20};

constexpr std::size_t pieces_per_file = 256;

// While the spool refuses them, this many pieces wait in slurmctld's memory.
constexpr std::size_t longest_backlog = 20'000;

} // namespace

void Recorder::spool_pieces() {
    // Slurm sets some facts, such as when a job became eligible, without marking a change.
    if (slurm::has_changed_since(swept_) || now() - swept_ > Seconds(5)) {
        swept_ = now();
        const slurm::Lock lock(slurm::Lock::Jobs::read);
        shared_.jobs.sweep();
    }
    const auto setup = shared_.setup.load();
    const Settings& settings = setup->settings;
    for (Piece& piece : shared_.jobs.take()) {
        // A job that ended before a restart has its note already, or none that is known.
        if (const auto& job = piece.facts;
            job && settings.mode != Mode::off && job->end >= began_) {
            piece.schedule = shared_.waits.take(job->key.job_id, job->array_job_id,
                                                job->start.value_or(*job->end));
            piece.schedule->mode = name_of(settings.mode);
            piece.schedule->policy = settings.policy;
        }
        backlog_.push_back(std::move(piece));
    }
    const Spool spool(settings.spool);
    std::span<const Piece> rest = backlog_;
    while (!rest.empty()) {
        const auto some = rest.first(std::min(rest.size(), pieces_per_file));
        if (!spooling_.unless(spool.add(some))) {
            break;
        }
        rest = rest.subspan(some.size());
    }
    backlog_.erase(backlog_.begin(), backlog_.end() - std::min(rest.size(), longest_backlog));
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
}

void Recorder::finish() {
    shared_.stand_down();
    spool_pieces();
}

} // namespace fathom::planner
