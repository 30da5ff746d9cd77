#include "select/policies/backfill.hpp"

#include "select/backfiller.hpp"
#include "select/policies/timeline.hpp"

#include <numeric>

namespace fathom::select {
namespace {

// Slurm's defaults. Its bf_window is taken to cover the plan, as its manual advises.
constexpr std::size_t bf_max_job_test = 500;
constexpr Seconds bf_resolution{60};

class Backfill final : public Policy {
public:
    void decide(const Snapshot& snapshot, Decision& decision) override {
        starter_.begin(snapshot, decision);
        QueueIndex blocked = 0;
        while (blocked < snapshot.pending.size() &&
               starter_.try_start(blocked, Placing::first_fit)) {
            ++blocked;
        }
        backfill(snapshot, blocked, decision);
        if (snapshot.wants_order) {
            decision.order.resize(snapshot.pending.size());
            std::iota(decision.order.begin(), decision.order.end(), 0);
        }
    }

private:
    // Planning ends after the last job that could still start now: those behind it change nothing.
    [[nodiscard]] QueueIndex trim(const Snapshot& snapshot, QueueIndex first,
                                  QueueIndex end) const {
        while (end > first && !timeline_.fits_now(*snapshot.pending[end - 1])) {
            --end;
        }
        return end;
    }

    void backfill(const Snapshot& snapshot, QueueIndex first, Decision& decision) {
        timeline_.begin(snapshot, bf_resolution);
        for (const QueueIndex index : decision.starts) {
            timeline_.book(*snapshot.pending[index], snapshot.now);
        }
        QueueIndex end = std::min(snapshot.pending.size(), first + bf_max_job_test);
        for (QueueIndex index = first; index < (end = trim(snapshot, index, end)); ++index) {
            const Job& job = *snapshot.pending[index];
            if (timeline_.fits_now(job) && starter_.try_start(index, Placing::first_fit)) {
                timeline_.book(job, snapshot.now);
            } else {
                reserve(snapshot, index, decision);
            }
        }
    }

    // The timeline knows only pools. On simulated nodes, the first blocked job of each partition
    // also holds the nodes that it will need.
    void reserve(const Snapshot& snapshot, QueueIndex index, Decision& decision) {
        const Job& job = *snapshot.pending[index];
        const bool holds_nodes = snapshot.layout != nullptr && starter_.reserve(index);
        const Timestamp not_before =
            holds_nodes ? decision.reservations.back().start : snapshot.now + Seconds(1);
        if (const auto start = timeline_.earliest(job, not_before)) {
            timeline_.book(job, *start);
            if (!holds_nodes) {
                decision.reservations.push_back({index, *start});
            }
        }
    }

    Backfiller starter_;
    Timeline timeline_;
};

} // namespace

Result<std::unique_ptr<Policy>> make_backfill(const PolicyOptions& /*options*/) {
    return std::make_unique<Backfill>();
}

} // namespace fathom::select
