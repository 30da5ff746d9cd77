// Reads a history of jobs, in whichever of the formats it comes.
#pragma once

#include "select/site/reading.hpp"
#include "select/workload.hpp"

namespace fathom::select {

// How many records something befell, and where to find one of them.
struct Remark {
    std::string_view what;
    std::size_t count = 0;
    std::size_t first_line = 0;
};

struct Trace {
    static constexpr std::size_t most_jobs = 20'000'000;

    Workload workload;
    std::vector<Timestamp> recorded_starts; // of each job; empty unless the trace tells them all
    std::vector<Remark> skipped;
    std::vector<Remark> adjusted;
    std::vector<std::string> ignored; // columns and resources that the machine does not have
    bool has_accounts = false;        // else each user is an account of its own
};

// A site with no resources stands for the one that the trace's header describes.
// With `begin`, the trace is all that a cluster ran from then until it was made: jobs that started
// earlier are underway, and those that had not ended count for as long as they had run.
Result<Trace> read_trace(const Path& path, Site site, std::optional<Timestamp> begin = {});

// Makes the jobs arrive `factor` times as fast, counting from the first. Reservations move along.
void scale_arrivals(Trace& trace, double factor);

} // namespace fathom::select
