// Turns a decision into priorities that make Slurm's own schedulers carry it out.
#include "select/live/lifts.hpp"

#include <algorithm>

namespace fathom::live {
namespace {

// The backfill scheduler seldom looks further than this, so no start behind it is worth the lifts.
constexpr std::size_t most_lifted_to_wait = 1000;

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
    if (model.owners.empty() || std::ranges::all_of(model.candidates, &Candidate::is_planned)) {
        return;
    }
    // A job that waits keeps its place in its other partitions too.
    std::unordered_map<const KnownJob*, Verdict> waiting;
    for (const bool copies : {false, true}) {
        for (std::size_t index = 0; index < verdicts_.size(); ++index) {
            const Candidate& candidate = model.candidates[index];
            if (copies && !candidate.is_planned) {
                verdicts_[index] = waiting[candidate.entry->owner];
            } else if (!copies && candidate.is_planned && verdicts_[index].started == 0 &&
                       candidate.entry->owner->entries.size() > 1) {
                waiting[candidate.entry->owner] = verdicts_[index];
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
    std::size_t starts = 0;
    Slot last_start;
    for (std::uint32_t index = band.first; index < band.end; ++index) {
        const Candidate& candidate = model.candidates[index];
        const Verdict& verdict = verdicts_[index];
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

void Arrangement::find_lifts(const QueueModel& model, std::vector<Lift>& lifts) {
    for (const Band& band : model.precedence.bands()) {
        const std::size_t count = band.end - band.first > 1 ? arrange(model, band) : 0;
        auto priority = static_cast<std::uint32_t>(band.best + count);
        const auto lift = [&](const Entry* entry) {
            lifts.push_back(
                {entry->view.id, entry->view.partition, priority, entry->view.priority});
        };
        for (const Slot& slot : std::span(slots_).first(count)) {
            const Entry* entry = model.candidates[slot.candidate].entry;
            lift(entry);
            std::ranges::for_each(model.components_of(entry->view), lift);
            --priority;
        }
    }
}

} // namespace fathom::live
