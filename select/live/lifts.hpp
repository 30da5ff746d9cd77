// Turns a decision into priorities that make Slurm's own schedulers carry it out.
//
// The main scheduler starts jobs from the top of the queue until one does not fit. So the chosen
// jobs go on top, where no reservation of the backfill scheduler stands in their way, and the
// policy's order follows. But no job goes above a higher tier, or above a reservation: there it is
// for the backfill scheduler to start, which knows the real nodes. Nothing is ever refused, so a
// wrong plan cannot idle the machine.
#pragma once

#include "select/live/queue_model.hpp"

namespace fathom::live {

// How many waiting jobs of a band are put in order, behind those that start.
inline constexpr std::size_t ordered_depth = 100;

// What a decision says of one candidate.
struct Verdict {
    std::uint32_t position = UINT32_MAX; // of its first task, in the policy's order
    std::uint32_t started = 0;           // tasks
    bool reserved = false;
};

class Arrangement {
public:
    void judge(const QueueModel& model, const select::Decision& decision);
    [[nodiscard]] std::span<const Verdict> verdicts() const { return verdicts_; }

    // Each is as low as its place allows, so a job that arrives meanwhile seldom finds one above
    // it.
    void find_lifts(const QueueModel& model, std::vector<Lift>& lifts);

private:
    struct Slot {
        std::uint64_t order = 0;     // tier, place in it, and position
        std::uint32_t candidate = 0; // also its place in the stock order

        auto operator<=>(const Slot&) const = default;
    };

    // Returns how many of the slots need a place and can have one. Those are first, in order.
    std::size_t arrange(const QueueModel& model, const Band& band);
    void lift_slots(const QueueModel& model, const Band& band, std::size_t count,
                    std::vector<Lift>& lifts);

    std::vector<Verdict> verdicts_;
    std::vector<Slot> slots_;
    std::vector<Slot> obstructed_;
};

} // namespace fathom::live
