// Waits, and the errors of forecasts, counted from the records of jobs.
#pragma once

#include "common/record/record.hpp"
#include "tools/sfathom/metrics/exposition.hpp"

namespace fathom::metrics {

// Nothing is kept between two calls of sfathom metrics. Counts from a fixed time only grow, though,
// and Prometheus takes the fall at the next such time for the restart of a counter.
class JobCounts {
public:
    explicit JobCounts(Timestamp since);

    void add(const JobRecord& record);
    void expose(Exposition& exposition) const;

private:
    void add_forecasts(const JobFacts& job, const ScheduleNote& note);

    Timestamp since_;
    std::map<std::string, Histogram> waits_; // of each partition
    Histogram runtime_ratios_;
    Histogram start_errors_;
    std::map<std::string_view, double> starts_{{"early", 0}, {"within", 0}, {"late", 0}};
    std::map<std::string_view, double> passes_{{"priority", 0}, {"plan", 0}, {"backfill", 0}};
};

} // namespace fathom::metrics
