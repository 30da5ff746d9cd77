// What is free of each resource from now on, if every job runs to its limit.
#pragma once

#include "select/policy.hpp"

namespace fathom::select {

class Timeline {
public:
    // Ends are rounded up to a multiple of `resolution`, which keeps the steps few.
    void begin(const Snapshot& snapshot, Seconds resolution);

    // The first time from `not_before` on at which the job fits for the whole of its limit.
    [[nodiscard]] std::optional<Timestamp> earliest(const Job& job, Timestamp not_before) const;

    [[nodiscard]] bool fits_now(const Job& job) const;

    // `start` must be the present, or what earliest() returned.
    void book(const Job& job, Timestamp start);

private:
    [[nodiscard]] Timestamp round_up(Timestamp time) const;
    [[nodiscard]] std::span<const Amount> free_at(std::size_t step) const;
    std::span<Amount> free_at(std::size_t step);

    // The step that begins at `time`, made by splitting one if need be.
    std::size_t step_at(Timestamp time);

    Seconds resolution_{1};
    std::size_t resources_ = 0;
    std::vector<Timestamp> times_; // when each step begins; the last lasts for ever
    Amounts free_;                 // a row for each step
};

} // namespace fathom::select
