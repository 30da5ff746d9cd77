// Why each job has waited so far, for the scheduler's section of its record.
#include "select/live/waits.hpp"

#include <algorithm>

namespace fathom::live {
namespace {

// A job that has left the queue is kept this long for its record.
constexpr auto keep = std::chrono::minutes(5);

// Over a gap no longer than this, a job is taken to have waited for what it did before.
constexpr auto longest_restart = std::chrono::minutes(2);

} // namespace

void Wait::end_spell(Timestamp end) {
    if (!reason.empty() && end > since) {
        auto spell = std::ranges::find(spells, reason, &WaitSpell::reason);
        if (spell == spells.end()) {
            spell = spells.insert(spell, {.reason = reason});
        }
        spell->length += end - since;
        since = end;
    }
    reason.clear();
}

Wait* Waits::find(Table& table, std::uint32_t job_id, Timestamp submit) {
    const auto found = table.find(job_id);
    return found != table.end() && found->second.submit == submit ? &found->second : nullptr;
}

Wait Waits::first_wait(const JobView& job) {
    // A task that is changed leaves its array.
    if (const Wait* array = find(pending_, job.array_id, job.submit)) {
        Wait copy = *array;
        copy.id = job.id;
        return copy;
    }
    Wait wait{.id = job.id,
              .submit = job.submit,
              .reason = std::string(unknown_reason),
              .since = job.obstacle.empty() ? job.eligible : job.submit};
    wait.end_spell(resumed_);
    return wait;
}

void Waits::note_start(const JobView& job) {
    Wait* started = find(started_, job.id, job.submit);
    if (Wait* own = find(pending_, job.id, job.submit)) {
        started = &(started_[job.id] = std::move(*own));
        pending_.erase(job.id);
    } else if (const Wait* array = find(pending_, job.array_id, job.submit);
               started == nullptr && array != nullptr) {
        // A task gets a job id of its own only as it starts.
        started = &(started_[job.id] = *array);
        started->id = job.id;
    }
    if (started != nullptr) {
        started->end_spell(job.start);
        started->seen = Timestamp::max();
    }
}

void Waits::observe(const View& view, std::span<const Sighting> pending,
                    const Overtaking& overtaking) {
    const std::scoped_lock lock(mutex_);
    observed_ = view.now;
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
        Wait* found = find(pending_, job.id, job.submit);
        Wait& wait = found != nullptr ? *found : pending_[job.id] = first_wait(job);
        if (wait.reason != sighting.reason) {
            wait.end_spell(view.now);
            wait.reason = sighting.reason;
        }
        if (sighting.predicted_runtime) {
            wait.predicted_runtime = sighting.predicted_runtime;
        }
        if (sighting.chosen && !wait.advised_start) {
            wait.advised_start = view.now;
        }
        overtaking.count(job, wait.passes);
        wait.seen = view.now;
    }
    if (view.now - tidied_ > keep) {
        tidied_ = view.now;
        const auto is_gone = [&](const auto& entry) { return entry.second.seen < view.now - keep; };
        std::erase_if(pending_, is_gone);
        std::erase_if(started_, is_gone);
    }
}

void Waits::expect(std::uint32_t job_id, Timestamp submit, Timestamp from, Timestamp start,
                   Timestamp by) {
    const std::scoped_lock lock(mutex_);
    if (Wait* wait = find(pending_, job_id, submit); wait != nullptr && !wait->expected_start) {
        wait->expected_start = start;
        wait->expected_from = from;
        wait->expected_by = by;
    }
}

ScheduleNote Waits::take(std::uint32_t job_id, std::uint32_t array_id, Timestamp submit,
                         Timestamp waited_until) {
    const std::scoped_lock lock(mutex_);
    Wait wait;
    if (find(started_, job_id, submit) != nullptr) {
        wait = std::move(started_.extract(job_id).mapped());
    } else if (find(pending_, job_id, submit) != nullptr) {
        wait = std::move(pending_.extract(job_id).mapped());
    } else if (const Wait* array = find(pending_, array_id, submit)) {
        wait = *array;
    }
    wait.end_spell(waited_until);
    std::ranges::stable_sort(wait.spells, std::greater(), &WaitSpell::length);
    return {.waits = std::move(wait.spells),
            .predicted_runtime = wait.predicted_runtime,
            .advised_start = wait.advised_start,
            .expected_start = wait.expected_start,
            .expected_from = wait.expected_from,
            .expected_by = wait.expected_by,
            .passes = wait.passes};
}

SavedWaits Waits::save() {
    const std::scoped_lock lock(mutex_);
    SavedWaits saved{.observed = observed_};
    for (const auto& [id, wait] : pending_) {
        if (wait.seen >= observed_) {
            saved.pending.push_back(wait);
        }
    }
    for (const auto& [id, wait] : started_) {
        if (wait.seen == Timestamp::max()) {
            saved.started.push_back(wait);
        }
    }
    return saved;
}

void Waits::resume(SavedWaits saved, Timestamp now) {
    const std::scoped_lock lock(mutex_);
    pending_.clear();
    started_.clear();
    observed_ = saved.observed;
    resumed_ = now;
    was_final_ = saved.is_final;
    for (Wait& wait : saved.pending) {
        if (now - saved.observed > longest_restart) {
            wait.end_spell(saved.observed);
            wait.reason = unknown_reason;
        }
        wait.seen = now;
        pending_.emplace(wait.id, std::move(wait));
    }
    for (Wait& wait : saved.started) {
        wait.seen = Timestamp::max();
        started_.emplace(wait.id, std::move(wait));
    }
}

bool Waits::owes(std::uint32_t job_id, Timestamp submit, Timestamp end) {
    const std::scoped_lock lock(mutex_);
    return find(started_, job_id, submit) != nullptr ||
           ((was_final_ || end >= resumed_) && find(pending_, job_id, submit) != nullptr);
}

} // namespace fathom::live
