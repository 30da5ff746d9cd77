// Why each job has waited so far, for the scheduler's section of its record.
#include "select/live/waits.hpp"

#include <algorithm>

namespace fathom::live {
namespace {

// A job that has left the queue is kept this long for its record.
constexpr auto keep = std::chrono::minutes(5);

} // namespace

void Waits::Wait::end_spell(Timestamp end) {
    if (!reason.empty() && end > since) {
        auto spell = std::ranges::find(note.waits, reason, &WaitSpell::reason);
        if (spell == note.waits.end()) {
            spell = note.waits.insert(spell, {.reason = reason});
        }
        spell->length += end - since;
        since = end;
    }
    reason.clear();
}

void Waits::note_start(const JobView& job) {
    auto own = pending_.extract(job.id);
    const auto [started, is_new] = started_.try_emplace(job.id);
    if (own) {
        started->second = std::move(own.mapped());
    } else if (const auto array = pending_.find(job.array_id); is_new && array != pending_.end()) {
        // A task gets a job id of its own only as it starts.
        started->second = array->second;
    }
    started->second.end_spell(job.start);
    started->second.seen = Timestamp::max();
}

void Waits::observe(const View& view, std::span<const Sighting> pending) {
    const std::scoped_lock lock(mutex_);
    if (view.is_whole) {
        for (auto& [id, wait] : started_) {
            wait.seen = std::min(wait.seen, view.now);
        }
    }
    for (const std::uint32_t id : view.gone) {
        if (const auto started = started_.find(id); started != started_.end()) {
            started->second.seen = view.now;
        }
    }
    // An array's last task takes over its id, and with it what the others have to copy first.
    for (const bool heir : {false, true}) {
        for (const JobView& job : view.running.jobs) {
            if ((job.id == job.array_id) == heir) {
                note_start(job);
            }
        }
    }
    for (const Sighting& sighting : pending) {
        const JobView& job = *sighting.job;
        const auto [found, is_new] = pending_.try_emplace(job.id);
        Wait& wait = found->second;
        if (is_new) {
            wait.since = job.obstacle.empty() ? job.eligible : job.submit;
        }
        if (wait.reason != sighting.reason) {
            wait.end_spell(view.now);
            wait.reason = sighting.reason;
        }
        if (sighting.predicted_runtime) {
            wait.note.predicted_runtime = sighting.predicted_runtime;
        }
        if (sighting.chosen && !wait.note.advised_start) {
            wait.note.advised_start = view.now;
        }
        wait.seen = view.now;
    }
    if (view.now - tidied_ > keep) {
        tidied_ = view.now;
        const auto is_gone = [&](const auto& entry) { return entry.second.seen < view.now - keep; };
        std::erase_if(pending_, is_gone);
        std::erase_if(started_, is_gone);
    }
}

ScheduleNote Waits::take(std::uint32_t job_id, std::uint32_t array_id, Timestamp waited_until) {
    const std::scoped_lock lock(mutex_);
    Wait wait;
    if (auto started = started_.extract(job_id)) {
        wait = std::move(started.mapped());
    } else if (auto pending = pending_.extract(job_id)) {
        wait = std::move(pending.mapped());
    } else if (const auto array = pending_.find(array_id); array != pending_.end()) {
        wait = array->second;
    }
    wait.end_spell(waited_until);
    std::ranges::sort(wait.note.waits, std::greater(), &WaitSpell::length);
    return wait.note;
}

} // namespace fathom::live
