#include "select/experience/forecaster.hpp"

namespace fathom::select {
namespace {

// Running jobs are counted again, and every forecast made anew, when they have aged by this part.
constexpr int observations_for_each_age = 32;

Traits series_of(const Traits& traits) {
    return {.owner = traits.owner, .limit = traits.limit};
}

} // namespace

void Forecaster::observe(const Snapshot& snapshot) {
    if (snapshot.now >= observed_ && snapshot.now < next_observation_) {
        return;
    }
    survivors_.clear();
    cache_.clear();
    Seconds ages{};
    for (const RunningJob& running : snapshot.running) {
        const Traits series = series_of(traits_of(*running.job));
        const Seconds age = std::min(snapshot.now - running.start, series.limit);
        ++survivors_[series][bin_of(age)];
        ages += age;
    }
    const Seconds mean_age = ages / (std::ssize(snapshot.running) + 1);
    observed_ = snapshot.now;
    next_observation_ = snapshot.now + Seconds(1) + mean_age / observations_for_each_age;
}

const Forecast& Forecaster::forecast(const Job& job) const {
    const Traits traits = traits_of(job);
    const std::uint64_t revision = history_.revision(traits.owner);
    Cached& cached = cache_[traits];
    if (cached.revision != revision) {
        cached = {history_.forecast(traits, survivors_[series_of(traits)]), revision};
    }
    return cached.forecast;
}

} // namespace fathom::select
