// Tells which of slurmctld's jobs are worth reading again.
#include "plugins/slurm/job_scan.hpp"

#include <algorithm>
#include <utility>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

constexpr std::size_t fewest_compared = 1000;
constexpr std::size_t scans_in_a_round = 8;
constexpr std::size_t fewest_turns = 125;
constexpr std::size_t scans_for_all_turns = 128;

// Kept for a reader that has stalled. A job that is not noted still has its turn.
constexpr std::size_t most_noted = 100'000;

// A request that Slurm refuses may use up an id.
constexpr std::uint32_t widest_gap = 16;

// Jobs are fetched into the cache this many ahead.
constexpr std::size_t ahead = 8;
constexpr std::size_t cache_line = 64;

template <typename... Records>
void prefetch(const Records*... records) {
    const auto fetch = [](const void* record, std::size_t size) {
        for (std::size_t offset = 0; offset < size; offset += cache_line) {
            __builtin_prefetch(static_cast<const char*>(record) + offset);
        }
    };
    (fetch(static_cast<const void*>(records), sizeof(Records)), ...);
}

// The record may have been freed, so nothing is read from it.
void prefetch_telling_fields(const job_record* job) {
    for (const std::size_t offset :
         {offsetof(job_record, job_id), offsetof(job_record, job_state),
          offsetof(job_record, next_step_id), offsetof(job_record, priority),
          offsetof(job_record, state_reason), offsetof(job_record, time_limit)}) {
        __builtin_prefetch(reinterpret_cast<const char*>(job) + offset);
    }
}

std::uint64_t signature_of(const job_record& job) {
    std::uint64_t sum = slurm_conf.last_update + last_part_update;
    for (const std::uint32_t field :
         {job.job_state, job.next_step_id, job.priority, job.state_reason, job.time_limit}) {
        sum = (sum + 1) * 0x100000001b3 ^ field;
    }
    return sum;
}

} // namespace

void JobScan::note(std::uint32_t job_id) {
    if (noted_.size() < most_noted) {
        noted_.push_back(job_id);
    }
}

void JobScan::reset() {
    pending_ = {};
    others_ = {};
    places_.clear();
}

void JobScan::take_out(Place place) {
    std::vector<Entry>& entries = place.ring->entries;
    entries[place.position] = entries.back();
    places_[entries.back().id].position = place.position;
    entries.pop_back();
}

void JobScan::make_due(job_record& job) {
    Ring& ring = IS_JOB_PENDING((&job)) ? pending_ : others_;
    Place& place = places_[job.job_id];
    if (place.ring != &ring) {
        if (place.ring != nullptr) {
            take_out(place);
        }
        place = {&ring, ring.entries.size()};
        ring.entries.push_back({job.job_id});
    }
    Entry& entry = ring.entries[place.position];
    if (std::exchange(entry.due_in, scans_) == scans_) {
        return;
    }
    entry.signature = signature_of(job);
    entry.was_at = &job;
    due_.push_back(&job);
}

void JobScan::make_due(std::uint32_t job_id) {
    if (job_record* job = job_id != 0 ? find_job_record(job_id) : nullptr) {
        make_due(*job);
    }
}

// The record of the tasks that are left has the array's id.
void JobScan::make_due_with_array(job_record& job) {
    make_due(job);
    make_due(job.array_job_id);
}

// Slurm gives out ids in a row, so that its list has to be walked only if they jump.
void JobScan::find_new() {
    for (std::uint32_t id = newest_ + 1; !places_.empty() && id - newest_ <= widest_gap; ++id) {
        if (job_record* job = find_job_record(id)) {
            newest_ = id;
            make_due_with_array(*job);
        }
    }
    if (job_list == nullptr || places_.size() >= static_cast<std::size_t>(list_count(job_list))) {
        return;
    }
    newest_ = 0;
    std::vector<job_record*> found;
    for_each<job_record>(job_list, [&](job_record& job) {
        if (!places_.contains(job.job_id)) {
            newest_ = std::max(newest_, job.job_id);
            found.push_back(&job);
        }
    });
    for (job_record* job : found) {
        make_due_with_array(*job);
    }
}

// Returns how many of the next jobs have changed or gone.
std::size_t JobScan::compare(Ring& ring, std::size_t count) {
    std::size_t changed = 0;
    for (std::size_t& next = ring.next_compared; count > 0 && !ring.entries.empty(); --count) {
        next = next < ring.entries.size() ? next : 0;
        if (next + ahead < ring.entries.size()) {
            prefetch_telling_fields(ring.entries[next + ahead].was_at);
        }
        const Entry entry = ring.entries[next];
        job_record* job = find_job_record(entry.id);
        if (job == nullptr) {
            take_out({&ring, next});
            places_.erase(entry.id);
            dropped_.push_back(entry.id);
            ++changed;
        } else if (signature_of(*job) != entry.signature) {
            make_due_with_array(*job);
            ++changed;
        }
        // Where a job has left the ring, the last has taken its place.
        next += next < ring.entries.size() && ring.entries[next].id == entry.id ? 1 : 0;
    }
    return changed;
}

void JobScan::go_round(Ring& ring) {
    const std::size_t size = ring.entries.size();
    const std::size_t count =
        std::min(std::max(fewest_compared, size / scans_in_a_round + 1), size);
    // As when Slurm has calculated all priorities again: old and new ones must not be mixed.
    if (compare(ring, count) > count / 2) {
        compare(ring, size - count);
    }
    std::size_t turns = std::min(std::max(fewest_turns, size / scans_for_all_turns), size);
    for (; turns > 0 && !ring.entries.empty(); --turns) {
        ring.next_turn = (ring.next_turn + 1) % ring.entries.size();
        prefetch_telling_fields(
            ring.entries[(ring.next_turn + ahead) % ring.entries.size()].was_at);
        make_due(ring.entries[ring.next_turn].id);
    }
}

void JobScan::next(const std::function<bool(std::uint32_t)>& wanted) {
    ++scans_;
    due_.clear();
    dropped_.clear();
    go_round(pending_);
    go_round(others_);
    for (const Entry& entry : pending_.entries) {
        if (wanted && wanted(entry.id)) {
            noted_.push_back(entry.id);
        }
    }
    for (const std::uint32_t job_id : std::exchange(noted_, {})) {
        if (job_record* job = find_job_record(job_id)) {
            make_due_with_array(*job);
        }
    }
    find_new();
    // An epilog is watched until it is over.
    for (const job_record* job : due_) {
        if (IS_JOB_COMPLETING(job)) {
            note(job->job_id);
        }
    }

    const std::size_t longest = std::max(pending_.entries.size(), others_.entries.size());
    const bool has_news = last_job_update >= std::exchange(scanned_, std::time(nullptr));
    const std::size_t owed =
        has_news ? std::min(longest / fewest_turns + 1, scans_in_a_round) : scans_owed_.load();
    scans_owed_ = owed > 0 ? owed - 1 : 0;
}

void JobScan::fetch_ahead_of(std::size_t index) const {
    if (index + 2 * ahead < due_.size()) {
        prefetch(due_[index + 2 * ahead]);
        const job_record& job = *due_[index + ahead];
        prefetch(job.details, job.prio_factors, job.tres_req_cnt, job.name, job.licenses);
    }
}

} // namespace fathom::slurm
