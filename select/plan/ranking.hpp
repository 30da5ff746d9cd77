// Orders the queue by what a start gains against what it takes.
#pragma once

#include "select/backfiller.hpp"
#include "select/experience/experience.hpp"

namespace fathom::select {

// Neighbours in the queue that are alike, as the tasks of an array are. They rank as one.
struct Batch {
    QueueIndex first = 0;
    QueueIndex end = 0;
    const Job* job = nullptr; // the first of them
    std::int32_t tier = 0;    // a copy of the job's, which sorting would be slow to fetch
    const Forecast* forecast = nullptr;
    double share = 0; // of its dominant resource
    double age = 0;   // as a part of the longest allowed wait, with some of the wait to come

    // Until limits free enough for it. 0: it fits now. None: it cannot fit.
    std::optional<Seconds> blocked_for;

    double merit = 0; // a logarithm: the higher goes first

    [[nodiscard]] bool overdue() const { return age >= 1; }

    // Next to nothing for most of the allowed wait, and 1 from its end on.
    [[nodiscard]] double urgency() const { return overdue() ? 1 : age * age * age * age; }
};

// Fills `ranking` with the whole queue: by tier, then the overdue by age, then the rest by merit.
void rank(const Snapshot& snapshot, const Experience& experience, Backfiller& backfiller,
          std::vector<Batch>& ranking);

} // namespace fathom::select
