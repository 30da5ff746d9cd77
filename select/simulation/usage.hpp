// What each association has used, as it decays from one calculation of priorities to the next.
#pragma once

#include "select/site/site.hpp"

namespace fathom::simulation {

class Usage {
public:
    // The site must outlive it. Calculations fall on multiples of the period from `begin`.
    Usage(const select::Site& site, Timestamp begin);

    // A job of the association begins or ceases to be billed `rate` each second.
    void start(std::uint32_t association, double rate, Timestamp now);
    void stop(std::uint32_t association, double rate, Timestamp now);

    // Goes to the last calculation that is due by `now`, in one step.
    void advance(Timestamp now);

    // As of that calculation. An account's includes that of all below it.
    [[nodiscard]] std::span<const double> amounts() const { return amounts_; }

private:
    void change_rate(std::uint32_t association, double rate, int jobs, Timestamp now);
    [[nodiscard]] double billed_seconds(std::int64_t periods) const;

    const select::Site* site_;
    Timestamp begin_;
    Seconds period_;
    double log_decay_ = 0; // over one period
    std::int64_t calculation_ = 0;

    std::vector<double> amounts_;
    std::vector<double> rates_;
    std::vector<double> corrections_; // for the rates that have changed within this period
    std::vector<int> running_;
};

} // namespace fathom::simulation
