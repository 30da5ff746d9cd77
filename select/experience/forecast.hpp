// A job's runtime as a distribution. One number would not do: a job that may crash at once or run
// for a day deserves an early try, but is no safe filler for a gap of an hour.
#pragma once

#include "common/time.hpp"

#include <array>

namespace fathom::select {

// Runtimes fall into bins that double in width: under 16 s, under 32 s, and so on.
inline constexpr std::size_t runtime_bins = 20;
using PerBin = std::array<float, runtime_bins>;

std::size_t bin_of(Seconds runtime);
Seconds middle_of(std::size_t bin);

// Weighted guesses at a runtime.
class Votes {
public:
    void add(Seconds runtime, float weight);
    [[nodiscard]] float total() const;

    // Counts jobs that have reached each bin and still run. Each votes for its own bin and those
    // above, in the proportions that these have already.
    void add_survivors(const PerBin& survivors);

private:
    friend class Forecast;

    PerBin weight_{};
    PerBin weighted_seconds_{};
};

class Forecast {
public:
    Forecast() = default;
    explicit Forecast(const Votes& votes); // needs at least one vote

    [[nodiscard]] RealSeconds mean() const { return RealSeconds(mean_); }

    // The logarithm of a runtime between the mean and the geometric mean, in seconds.
    [[nodiscard]] double log_length() const { return log_length_; }

    // The mean of 1 / runtime, which is what a second of waiting adds to the job's slowdown.
    [[nodiscard]] double slowdown_rate() const { return slowdown_rate_; }

    // By how much the job should outlast `time`, on average.
    [[nodiscard]] RealSeconds overrun(Seconds time) const;

    // The mean for a job that has run this long, or `otherwise` if it has outlived every vote.
    [[nodiscard]] Seconds mean_after(Seconds elapsed, Seconds otherwise) const;

    // The runtime that this part of such jobs, from 0 to 1, stay within, of those that outlast
    // `elapsed`. It is above that, and at most `limit`.
    [[nodiscard]] Seconds quantile(double part, Seconds elapsed, Seconds limit) const;

private:
    PerBin chance_{};
    PerBin seconds_{}; // the mean within each bin
    float mean_ = 0;
    float log_length_ = 0;
    float slowdown_rate_ = 0;
};

} // namespace fathom::select
