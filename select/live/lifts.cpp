// Turns a decision into priorities that make Slurm's own schedulers carry it out.
#include "select/live/lifts.hpp"

#include "select/sorting.hpp"

#include <algorithm>
#include <ranges>

namespace fathom::live {
namespace {

// The backfill scheduler seldom looks further than this, so no start behind it is worth the lifts.
constexpr std::size_t most_lifted_to_wait = 1000;

// Each costs time under Slurm's write lock.
constexpr std::size_t most_lifted_while_obstructed = 1000;

// Within a tier.
enum class Place : std::uint8_t { start, reserved, later_start, rest };

std::uint64_t order_of(std::int32_t tier, Place place, std::uint32_t position) {
    return (static_cast<std::uint64_t>(-tier) << 2U | static_cast<std::uint64_t>(place)) << 32U |
           position;
}

} // namespace

void Arrangement::judge(const QueueModel& model, const select::Decision& decision) {
    verdicts_.assign(model.candidates.size(), {});
    for (std::uint32_t position = 0; position < decision.order.size(); ++position) {
        Verdict& verdict = verdicts_[model.owners[decision.order[position]]];
        verdict.position = std::min(verdict.position, position);
    }
    for (const select::QueueIndex start : decision.starts) {
        ++verdicts_[model.owners[start]].started;
    }
    for (const select::Reservation& reservation : decision.reservations) {
        verdicts_[model.owners[reservation.job]].reserved = true;
    }
    if (std::ranges::all_of(model.candidates, &Candidate::is_planned)) {
        return;
    }
    // A job that waits keeps its place in its other partitions too, and the components of a
    // heterogeneous job have their leader's, each in its own tier.
    std::unordered_map<std::uint32_t, Verdict> shared;
    for (const bool copies : {false, true}) {
        for (std::size_t index = 0; index < verdicts_.size(); ++index) {
            const Candidate& candidate = model.candidates[index];
            const JobView& job = candidate.entry->view;
            const bool is_heterogeneous = job.het_id != 0;
            if (!is_heterogeneous && candidate.entry->owner->entries.size() == 1) {
                continue;
            }
            if (copies && !candidate.is_planned) {
                verdicts_[index] = shared[is_heterogeneous ? job.het_id : job.id];
            } else if (!copies && candidate.is_planned &&
                       (is_heterogeneous || verdicts_[index].started == 0)) {
                shared[job.id] = verdicts_[index];
            }
        }
    }
}

std::size_t Arrangement::arrange(const QueueModel& model, const Band& band) {
    std::uint64_t first_reserved = UINT64_MAX;
    for (std::uint32_t index = band.first; index < band.end; ++index) {
        if (const Verdict& verdict = verdicts_[index]; verdict.reserved) {
            first_reserved = std::min(first_reserved,
                                      order_of(model.candidates[index].tier, {}, verdict.position));
        }
    }
    slots_.clear();
    obstructed_.clear();
    std::size_t starts = 0;
    Slot last_start;
    for (std::uint32_t index = band.first; index < band.end; ++index) {
        const Candidate& candidate = model.candidates[index];
        const Verdict& verdict = verdicts_[index];
        if (candidate.is_obstructed) {
            obstructed_.push_back({order_of(candidate.tier, Place::rest, UINT32_MAX), index});
            continue;
        }
        Place place = verdict.reserved ? Place::reserved : Place::rest;
        if (verdict.started > 0 && !verdict.reserved) {
            // The main scheduler stops at a heterogeneous job, which only backfill can start.
            const bool is_direct =
                order_of(candidate.tier, {}, verdict.position) < first_reserved &&
                candidate.entry->view.het_id == 0;
            place = is_direct ? Place::start : Place::later_start;
        }
        slots_.push_back({order_of(candidate.tier, place, verdict.position), index});
        if (verdict.started > 0) {
            ++starts;
            last_start = std::max(last_start, slots_.back());
        }
    }
    const auto up_to_last_start = static_cast<std::size_t>(
        std::ranges::count_if(slots_, [&](const Slot& slot) { return slot <= last_start; }));
    const std::size_t room = band.ceiling > band.best ? band.ceiling - band.best : 0;
    std::size_t count = std::min({(starts > 0 ? up_to_last_start : 0) + ordered_depth,
                                  starts + most_lifted_to_wait, slots_.size(), room});

    const auto rest = slots_.begin() + static_cast<std::ptrdiff_t>(count);
    std::nth_element(slots_.begin(), rest, slots_.end());
    std::sort(slots_.begin(), rest);
    std::uint32_t first_in_stock = UINT32_MAX; // of those that are not lifted
    for (const Slot& slot : std::span(rest, slots_.end())) {
        first_in_stock = std::min(first_in_stock, slot.candidate);
    }
    for (; count > 0 && slots_[count - 1].candidate < first_in_stock; --count) {
        first_in_stock = slots_[count - 1].candidate;
    }
    return count;
}

// From the bottom up. An obstructed job has only to stay above the lifts of the lower tiers.
void Arrangement::lift_slots(const QueueModel& model, const Band& band, std::size_t count,
                             std::vector<Lift>& lifts) {
    const auto stock_of = [&](const Slot& slot) {
        return model.candidates[slot.candidate].entry->view.priority;
    };
    std::uint32_t highest_stock = 0; // of those below that can start
    for (const Slot& slot : std::span(slots_).subspan(count)) {
        highest_stock = std::max(highest_stock, stock_of(slot));
    }
    slots_.resize(count);
    slots_.insert(slots_.end(), obstructed_.begin(), obstructed_.end());
    select::merge_tail(slots_, count, std::less());

    const std::size_t first = lifts.size();
    std::uint32_t highest_lift = 0;
    std::uint32_t highest_of_lower_tiers = 0;
    std::int32_t tier = INT32_MIN;
    for (const Slot& slot : slots_ | std::views::reverse) {
        const Candidate& candidate = model.candidates[slot.candidate];
        if (std::exchange(tier, candidate.tier) != candidate.tier) {
            highest_of_lower_tiers = highest_lift;
        }
        const auto to_pass = [&] {
            return candidate.is_obstructed ? highest_of_lower_tiers
                                           : std::max(highest_lift, highest_stock);
        };
        if (stock_of(slot) <= to_pass() &&
            (to_pass() >= band.ceiling ||
             lifts.size() - first >= count + most_lifted_while_obstructed)) {
            lifts.resize(first);
            highest_lift = highest_of_lower_tiers = 0;
        }
        if (const std::uint32_t priority = to_pass() + 1; stock_of(slot) < priority) {
            highest_lift = std::max(highest_lift, priority);
            const JobView& job = candidate.entry->view;
            lifts.push_back({job.id, job.partition, priority, job.priority});
        }
        highest_stock = std::max(highest_stock, candidate.is_obstructed ? 0 : stock_of(slot));
    }
}

void Arrangement::find_lifts(const QueueModel& model, std::vector<Lift>& lifts) {
    for (const Band& band : model.precedence.bands()) {
        if (const std::size_t count = band.end - band.first > 1 ? arrange(model, band) : 0) {
            lift_slots(model, band, count, lifts);
        }
    }
}

} // namespace fathom::live
