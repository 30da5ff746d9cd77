// Which later jobs start before one that waits, and under which rule.
#pragma once

#include "common/record/schedule_note.hpp"
#include "select/live/view.hpp"

#include <set>
#include <unordered_map>

namespace fathom::live {

class Overtaking {
public:
    // For every view. Partitions that share nodes have the same one of the `domains`.
    void observe(const View& view, std::vector<std::uint32_t> domains);

    // Adds the jobs that have passed this one since the view before.
    void count(const JobView& waiting, Passes& passes) const;

    // Those that hold until the next view.
    void note_lifts(std::span<const Lift> lifts);

    [[nodiscard]] std::int64_t lifted() const { return std::ssize(lifts_); }
    [[nodiscard]] std::int64_t lifted_starts() const { return lifted_starts_; }

private:
    struct Place {
        std::pair<Timestamp, std::uint32_t> arrival; // the id settles those of one second
        std::uint32_t domain = 0;
        std::uint64_t stock = 0; // PriorityTier and priority in one
        std::uint64_t lifted = 0;
    };

    [[nodiscard]] Place place_of(const JobView& job) const;

    std::vector<std::uint32_t> domains_;
    std::vector<std::uint16_t> tiers_;
    std::unordered_map<std::uint32_t, std::uint32_t> lifts_; // priorities, by id
    std::int64_t lifted_starts_ = 0;

    std::optional<Timestamp> observed_;
    std::set<std::pair<Timestamp, std::uint32_t>> counted_; // the starts from then on
    std::vector<Place> starts_;                             // the latest arrival first
};

} // namespace fathom::live
