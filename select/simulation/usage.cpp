// What each association has used, as it decays from one calculation of priorities to the next.
#include "select/simulation/usage.hpp"

#include <cmath>

namespace fathom::simulation {
namespace {

// Slurm's own rounding of ln 2.
constexpr double slurm_ln2 = 0.693;

// Decay stops here: any usage ranks below none, and subnormal numbers are slow.
constexpr double least_usage = 1e-200;

} // namespace

Usage::Usage(const select::Site& site, Timestamp begin)
    : site_(&site), begin_(begin), period_(std::max(site.priority.period, Seconds(1))),
      amounts_(site.associations.size()), rates_(amounts_.size()), corrections_(amounts_.size()),
      running_(amounts_.size()) {
    if (site.priority.half_life > Seconds(0)) {
        log_decay_ = RealSeconds(period_).count() *
                     std::log1p(-slurm_ln2 / RealSeconds(site.priority.half_life).count());
    }
    for (std::size_t index = amounts_.size(); index-- > 0;) {
        const select::Association& association = site.associations[index];
        amounts_[index] = std::max(amounts_[index], association.usage);
        if (association.parent != select::none) {
            amounts_[association.parent] += amounts_[index];
        }
    }
}

void Usage::start(std::uint32_t association, double rate, Timestamp now) {
    change_rate(association, rate, 1, now);
}

void Usage::stop(std::uint32_t association, double rate, Timestamp now) {
    change_rate(association, -rate, -1, now);
}

void Usage::change_rate(std::uint32_t association, double rate, int jobs, Timestamp now) {
    advance(now);
    const double missed = rate * RealSeconds(now - begin_ - calculation_ * period_).count();
    for (; association != select::none; association = site_->associations[association].parent) {
        running_[association] += jobs;
        // Rounding must not leave the idle with a rate.
        rates_[association] = running_[association] > 0 ? rates_[association] + rate : 0;
        corrections_[association] -= missed;
    }
}

// What is left of the seconds of so many periods, each of which decays as soon as it is billed.
double Usage::billed_seconds(std::int64_t periods) const {
    const auto count = static_cast<double>(periods);
    const double left =
        log_decay_ < 0 ? -std::expm1(log_decay_ * count) / std::expm1(-log_decay_) : count;
    return left * RealSeconds(period_).count();
}

void Usage::advance(Timestamp now) {
    const std::int64_t due = (now - begin_) / period_;
    if (due <= calculation_) {
        return;
    }
    std::int64_t periods = due - calculation_;
    double kept = std::exp(log_decay_ * static_cast<double>(periods));
    if (const Seconds cycle = site_->priority.reset_period; cycle > Seconds(0)) {
        // The first calculation after a reset is due forgets all but its own period.
        const Seconds reset = due * period_ / cycle * cycle;
        if (reset > calculation_ * period_) {
            periods = due - (reset - Seconds(1)) / period_;
            std::ranges::fill(amounts_, 0);
            kept = 0;
        }
    }
    const double seconds = billed_seconds(periods);
    for (std::size_t index = 0; index < amounts_.size(); ++index) {
        const double before = amounts_[index];
        const double after = (before + corrections_[index]) * kept + rates_[index] * seconds;
        amounts_[index] = std::max(after, std::min(before, least_usage));
    }
    std::ranges::fill(corrections_, 0);
    calculation_ = due;
}

} // namespace fathom::simulation
