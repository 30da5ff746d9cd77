#include "select/experience/forecast.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace fathom::select {
namespace {

constexpr float geometric_part = 0.37F;
constexpr float slowdown_floor_s = 10;

} // namespace

std::size_t bin_of(Seconds runtime) {
    const auto sixteens = static_cast<std::uint64_t>(std::max(runtime, Seconds(0)).count()) / 16;
    return std::min<std::size_t>(std::bit_width(sixteens), runtime_bins - 1);
}

Seconds middle_of(std::size_t bin) {
    return Seconds(std::int64_t{12} << bin);
}

void Votes::add(Seconds runtime, float weight) {
    const std::size_t bin = bin_of(runtime);
    weight_[bin] += weight;
    weighted_seconds_[bin] += weight * static_cast<float>(std::max(runtime, Seconds(1)).count());
}

float Votes::total() const {
    return std::accumulate(weight_.begin(), weight_.end(), 0.0F);
}

void Votes::add_survivors(const PerBin& survivors) {
    PerBin above{};
    std::partial_sum(weight_.rbegin(), weight_.rend(), above.rbegin());
    float growth = 1;
    for (std::size_t bin = 0; bin < runtime_bins && above[bin] > 0; ++bin) {
        growth += survivors[bin] / above[bin];
        weight_[bin] *= growth;
        weighted_seconds_[bin] *= growth;
    }
}

Forecast::Forecast(const Votes& votes) {
    const float total = votes.total();
    float mean_log = 0;
    for (std::size_t bin = 0; bin < runtime_bins; ++bin) {
        if (votes.weight_[bin] > 0) {
            chance_[bin] = votes.weight_[bin] / total;
            seconds_[bin] = votes.weighted_seconds_[bin] / votes.weight_[bin];
            mean_ += chance_[bin] * seconds_[bin];
            mean_log += chance_[bin] * std::log(seconds_[bin]);
            slowdown_rate_ += chance_[bin] / std::max(seconds_[bin], slowdown_floor_s);
        }
    }
    log_length_ = std::lerp(std::log(mean_), mean_log, geometric_part);
}

RealSeconds Forecast::overrun(Seconds time) const {
    float seconds = 0;
    for (std::size_t bin = bin_of(time); bin < runtime_bins; ++bin) {
        seconds += chance_[bin] * std::max(seconds_[bin] - static_cast<float>(time.count()), 0.0F);
    }
    return RealSeconds(seconds);
}

Seconds Forecast::mean_after(Seconds elapsed, Seconds otherwise) const {
    float chance = 0;
    for (std::size_t bin = bin_of(elapsed); bin < runtime_bins; ++bin) {
        chance += seconds_[bin] > static_cast<float>(elapsed.count()) ? chance_[bin] : 0;
    }
    return chance > 0 ? elapsed + std::chrono::round<Seconds>(overrun(elapsed) / chance)
                      : otherwise;
}

// A bin's runtimes are taken to lie evenly about its mean, as far as its nearer edge.
Seconds Forecast::quantile(double part, Seconds elapsed, Seconds limit) const {
    const double least = RealSeconds(elapsed).count();
    const double most = RealSeconds(limit).count();
    std::array<std::pair<double, double>, runtime_bins> ranges;
    std::array<double, runtime_bins> chances{};
    for (std::size_t bin = 0; bin < runtime_bins; ++bin) {
        const double mean = seconds_[bin];
        const double edge = RealSeconds(middle_of(bin)).count() * 2 / 3;
        const double reach = std::max(std::min({mean - edge, 2 * edge - mean, most - mean}), 0.5);
        ranges[bin] = {std::max(mean - reach, least), mean + reach};
        chances[bin] = chance_[bin] * std::max(mean + reach - ranges[bin].first, 0.0) / (2 * reach);
    }
    double left = part * std::reduce(chances.begin(), chances.end());
    double seconds = std::lerp(least, most, part);
    for (std::size_t bin = 0; bin < runtime_bins && left >= 0; ++bin) {
        if (left < chances[bin]) {
            seconds = std::lerp(ranges[bin].first, ranges[bin].second, left / chances[bin]);
        }
        left -= chances[bin];
    }
    return std::min(std::max(Seconds(std::llround(seconds)), elapsed + Seconds(1)), limit);
}

} // namespace fathom::select
