#include "select/experience/history.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace fathom::select {
namespace {

constexpr std::size_t runs_for_each_limit = 32;
constexpr std::size_t runs_of_other_limits = 16;

// The weights of votes. The owner's latest run of the same limit and size weighs 1.
constexpr float other_size_weight = 0.15F;
constexpr float same_kind_factor = 4;
constexpr float site_weight = 1.2F;
constexpr float any_runtime_weight = 0.5F;
constexpr float whole_limit_weight = 0.25F;
constexpr float survivor_weight = 4;

// An owner whose jobs run e^2 times as long as forecast begins to be judged by limits.
constexpr double tolerated_surprise = 2;
constexpr double surprise_memory = 8; // in runs as long as the owner's longest

float likeness(std::int64_t left, std::int64_t right) {
    const auto [less, more] = std::minmax(left, right);
    return static_cast<float>(less + 1) / static_cast<float>(more + 1);
}

void vote_own_runs(const Traits& job, const History::Owner& owner, Votes& votes) {
    std::size_t age = 0;
    float same_limit = 0;
    for (const History::Run& run : owner.runs | std::views::reverse) {
        ++age;
        const float kind = job.kind != 0 && run.kind == job.kind ? same_kind_factor : 1;
        const Seconds runtime = std::min(Seconds(run.runtime_s), job.limit);
        if (Seconds(run.limit_s) == job.limit) {
            ++same_limit;
            const float size = run.size == job.size ? 1 : other_size_weight;
            votes.add(runtime, kind * size / std::sqrt(same_limit));
        } else if (age <= runs_of_other_limits) {
            votes.add(runtime, kind * likeness(run.size, job.size) *
                                   likeness(run.limit_s, job.limit.count()) /
                                   static_cast<float>(age + 1));
        }
    }
}

// What is left for an owner with no history: how the site's jobs use such a limit.
void vote_site(Seconds limit, const PerBin& runs, Votes& votes) {
    const std::size_t last = bin_of(limit);
    const float each_run = site_weight / std::accumulate(runs.begin(), runs.end(), 1.0F);
    for (std::size_t bin = 0; bin < last; ++bin) {
        votes.add(middle_of(bin), runs[bin] * each_run + any_runtime_weight / last);
    }
    votes.add(limit, (runs[last] + 1) * each_run + whole_limit_weight);
}

void note_surprise(History::Surprise& surprise, const Forecast& forecast, Seconds runtime) {
    const double seconds = RealSeconds(std::max(runtime, Seconds(1))).count();
    const double log_ratio = std::log(seconds) - forecast.log_length();
    const double part = seconds / (surprise.weight_s + seconds);
    surprise.log_ratio = std::lerp(surprise.log_ratio, log_ratio, part);
    surprise.weight_s = std::max(surprise.weight_s,
                                 std::min(surprise.weight_s, surprise_memory * seconds) + seconds);
}

} // namespace

Traits traits_of(const Job& job) {
    const auto limit_s = static_cast<std::uint64_t>(job.limit.count());
    return {.owner = job.user == unknown_user ? unknown_user + limit_s : job.user,
            .kind = job.kind,
            .size = job.size > 0 || job.demand.empty() ? job.size : job.demand.front().amount,
            .limit = std::clamp(job.limit, Seconds(1), no_limit)};
}

void History::count(const Run& run, float change) {
    by_limit_[bin_of(Seconds(run.limit_s))][bin_of(Seconds(run.runtime_s))] += change;
}

History::Owner& History::owner_of(std::uint64_t id) {
    if (owners_.size() == most_owners && !owners_.contains(id)) {
        const auto idlest = std::ranges::min_element(
            owners_, {}, [](const auto& entry) { return entry.second.updated; });
        for (const Run& run : idlest->second.runs) {
            count(run, -1);
        }
        owners_.erase(idlest);
    }
    return owners_[id];
}

void History::add_run(Owner& owner, const Run& run) {
    auto& runs = owner.runs;
    const bool limit_is_full =
        std::ranges::count(runs, run.limit_s, &Run::limit_s) == runs_for_each_limit;
    if (limit_is_full || runs.size() == most_runs) {
        const auto oldest =
            limit_is_full ? std::ranges::find(runs, run.limit_s, &Run::limit_s) : runs.begin();
        count(*oldest, -1);
        runs.erase(oldest);
    }
    runs.push_back(run);
    count(run, 1);
    owner.updated = ++learned_;
}

void History::learn(const Traits& traits, Seconds runtime) {
    runtime = std::clamp(runtime, Seconds(0), traits.limit);
    Owner& owner = owner_of(traits.owner);
    note_surprise(owner.surprise, Forecast(votes_for(traits, &owner)), runtime);
    add_run(owner, {traits.kind, traits.size, static_cast<std::int32_t>(traits.limit.count()),
                    static_cast<std::int32_t>(runtime.count())});
}

Votes History::votes_for(const Traits& traits, const Owner* owner) const {
    Votes votes;
    vote_site(traits.limit, by_limit_[bin_of(traits.limit)], votes);
    if (owner != nullptr) {
        vote_own_runs(traits, *owner, votes);
    }
    return votes;
}

Forecast History::forecast(const Traits& traits, const PerBin& survivors) const {
    const auto found = owners_.find(traits.owner);
    const Owner* owner = found != owners_.end() ? &found->second : nullptr;
    Votes votes = votes_for(traits, owner);

    // The short jobs of a batch end first, so ended jobs alone would make all of it look short.
    if (const float running = std::accumulate(survivors.begin(), survivors.end(), 0.0F);
        running > 0) {
        const float each = survivor_weight / std::sqrt(running + 2);
        PerBin weights{};
        std::ranges::transform(survivors, weights.begin(), [&](float jobs) { return jobs * each; });
        votes.add_survivors(weights);
    }
    if (owner != nullptr && owner->surprise.log_ratio > tolerated_surprise) {
        const double excess = owner->surprise.log_ratio - tolerated_surprise;
        votes.add(traits.limit, votes.total() * static_cast<float>(excess * excess));
    }
    return Forecast(votes);
}

std::uint64_t History::revision(std::uint64_t owner) const {
    const auto found = owners_.find(owner);
    return found != owners_.end() ? found->second.updated : 0;
}

} // namespace fathom::select
