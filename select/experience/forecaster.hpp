// Forecasts runtimes from the jobs that have ended and from those that are still running.
#pragma once

#include "select/experience/traits_table.hpp"
#include "select/policy.hpp"

namespace fathom::select {

class Forecaster {
public:
    Forecaster() = default;
    explicit Forecaster(History history) : history_(std::move(history)) {}

    // Looks at how long the running jobs have lasted. Call it at each pass.
    void observe(const Snapshot& snapshot);

    void learn(const Job& job, Seconds runtime) { history_.learn(traits_of(job), runtime); }

    // The reference holds until the next observe() or learn().
    [[nodiscard]] const Forecast& forecast(const Job& job) const;

    [[nodiscard]] const History& history() const { return history_; }

private:
    struct Cached {
        Forecast forecast;
        std::optional<std::uint64_t> revision;
    };

    History history_;
    Timestamp observed_;
    Timestamp next_observation_;
    mutable TraitsTable<PerBin> survivors_; // by owner and limit
    mutable TraitsTable<Cached> cache_;
};

} // namespace fathom::select
