// Turns a decision into priorities that make Slurm's own schedulers carry it out.
#include "select/live/lifts.hpp"

#include <algorithm>
#include <unordered_map>

namespace fathom::live {
namespace {

// A start that the pools cannot vouch for stays behind the job that it might delay. Slurm's
// backfill scheduler then reserves real nodes for that job, and has the last word.
enum class Place { start, guard, guarded_start, rest };

struct Slot {
    std::uint32_t band;
    Place place;
    std::uint32_t position;
    std::uint32_t candidate; // also its place in the stock order

    auto operator<=>(const Slot&) const = default;
};

constexpr std::uint32_t nobody = UINT32_MAX;

// The jobs of one domain that a start may have to respect.
struct Heads {
    std::uint32_t blocked = nobody;
    std::uint32_t reserved = nobody;
};

class Arrangement {
public:
    Arrangement(std::span<const Candidate> candidates, std::span<const Verdict> verdicts)
        : candidates_(candidates), verdicts_(verdicts) {
        for (std::uint32_t index = 0; index < candidates.size(); ++index) {
            if (verdicts[index].blocked) {
                keep_first(heads_[candidates[index].domain].blocked, index);
            }
            if (verdicts[index].reserved) {
                keep_first(heads_[candidates[index].domain].reserved, index);
            }
        }
    }

    std::vector<Slot> slots() {
        std::vector<Slot> slots;
        slots.reserve(candidates_.size());
        for (std::uint32_t index = 0; index < candidates_.size(); ++index) {
            const Verdict& verdict = verdicts_[index];
            const std::uint32_t latest = verdict.reserved ? ordered_depth - 1 : UINT32_MAX;
            slots.push_back(
                {candidates_[index].band, Place::rest, std::min(verdict.position, latest), index});
        }
        for (Slot& slot : slots) {
            if (verdicts_[slot.candidate].started == 0) {
                continue;
            }
            const std::uint32_t guard = guard_of(slot.candidate);
            // The main scheduler stops at a heterogeneous job, which only backfill can start.
            const bool is_direct = guard == nobody && candidates_[slot.candidate].job->het_id == 0;
            slot.place = std::min(slot.place, is_direct ? Place::start : Place::guarded_start);
            if (guard != nobody) {
                slots[guard].place = std::min(slots[guard].place, Place::guard);
            }
        }
        std::ranges::sort(slots);
        return slots;
    }

private:
    [[nodiscard]] bool precedes(std::uint32_t one, std::uint32_t other) const {
        return verdicts_[one].position < verdicts_[other].position;
    }

    void keep_first(std::uint32_t& first, std::uint32_t index) const {
        first = first == nobody || precedes(index, first) ? index : first;
    }

    std::uint32_t guard_of(std::uint32_t start) {
        const auto [blocked, reserved] = heads_[candidates_[start].domain];
        if (blocked != nobody && blocked != reserved &&
            candidates_[blocked].tier > candidates_[start].tier) {
            return blocked;
        }
        if (reserved == nobody || !precedes(reserved, start)) {
            return nobody;
        }
        // Slurm starts every task of an array that fits, however few were chosen.
        const bool overshoots = verdicts_[start].blocked;
        return candidates_[reserved].misfit || overshoots ? reserved : nobody;
    }

    std::span<const Candidate> candidates_;
    std::span<const Verdict> verdicts_;
    std::unordered_map<std::uint32_t, Heads> heads_;
};

// How many of a band's first jobs need a lift, and can have one.
std::size_t lifted_count(std::span<const Slot> slots, const Band& band) {
    std::size_t in_stock_order = slots.size() - 1;
    while (in_stock_order > 0 &&
           slots[in_stock_order - 1].candidate < slots[in_stock_order].candidate) {
        --in_stock_order;
    }
    const auto rest = std::ranges::find(slots, Place::rest, &Slot::place);
    const std::size_t depth = static_cast<std::size_t>(rest - slots.begin()) + ordered_depth;
    const std::size_t room = band.ceiling > band.best ? band.ceiling - band.best : 0;
    return std::min({in_stock_order, depth, room});
}

} // namespace

std::vector<Verdict> verdicts_of(const select::Decision& decision,
                                 std::span<const std::uint32_t> owners,
                                 std::span<const Candidate> candidates) {
    std::vector<Verdict> verdicts(candidates.size());
    for (std::uint32_t position = 0; position < decision.order.size(); ++position) {
        Verdict& verdict = verdicts[owners[decision.order[position]]];
        verdict.position = std::min(verdict.position, position);
    }
    for (const select::QueueIndex start : decision.starts) {
        ++verdicts[owners[start]].started;
    }
    for (const select::Reservation& reservation : decision.reservations) {
        verdicts[owners[reservation.job]].reserved = true;
    }
    for (std::size_t index = 0; index < verdicts.size(); ++index) {
        verdicts[index].blocked = verdicts[index].started < candidates[index].job->tasks;
    }
    return verdicts;
}

std::vector<Lift> lifts_for(std::span<const Candidate> candidates,
                            std::span<const Verdict> verdicts, std::span<const Band> bands) {
    const std::vector<Slot> slots = Arrangement(candidates, verdicts).slots();
    std::vector<Lift> lifts;
    for (auto first = slots.begin(); first != slots.end();) {
        const auto last =
            std::ranges::upper_bound(first, slots.end(), first->band, {}, &Slot::band);
        const Band& band = bands[first->band];
        const std::size_t count = lifted_count({first, last}, band);
        auto priority = static_cast<std::uint32_t>(band.best + count);
        for (const Slot& slot : std::span(first, count)) {
            const Candidate& candidate = candidates[slot.candidate];
            const auto lift = [&](const JobView* job) {
                lifts.push_back({job->id, job->partition, priority, job->priority});
            };
            lift(candidate.job);
            std::ranges::for_each(candidate.components, lift);
            --priority;
        }
        first = last;
    }
    return lifts;
}

} // namespace fathom::live
