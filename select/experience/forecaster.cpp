#include "select/experience/forecaster.hpp"

namespace fathom::select {
namespace {

// Running jobs are counted again, and every forecast made anew, when they have aged by this part.
constexpr int observations_for_each_age = 32;

Traits series_of(const Traits& traits) {
    return {.owner = traits.owner, .limit = traits.limit};
}

} // namespace

std::size_t Forecaster::Hash::operator()(const Traits& traits) const {
    constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
    return ((traits.owner * odd + traits.limit.count()) * odd + traits.size) * odd + traits.kind;
}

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
    const auto [entry, is_new] = cache_.try_emplace(traits);
    if (is_new || entry->second.revision != revision) {
        const auto running = survivors_.find(series_of(traits));
        const PerBin survivors = running != survivors_.end() ? running->second : PerBin{};
        entry->second = {history_.forecast(traits, survivors), revision};
    }
    return entry->second.forecast;
}

} // namespace fathom::select
