// Forecasts runtimes from the jobs that have ended and from those that are still running.
#pragma once

#include "select/experience/history.hpp"
#include "select/policy.hpp"

#include <unordered_map>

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
    struct Hash {
        std::size_t operator()(const Traits& traits) const;
    };

    struct Cached {
        Forecast forecast;
        std::uint64_t revision = 0;
    };

    History history_;
    Timestamp observed_;
    Timestamp next_observation_;
    std::unordered_map<Traits, PerBin, Hash> survivors_; // by owner and limit
    mutable std::unordered_map<Traits, Cached, Hash> cache_;
};

} // namespace fathom::select
