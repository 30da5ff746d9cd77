#include "select/plan/ranking.hpp"

#include <cmath>
#include <tuple>

namespace fathom::select {
namespace {

// The terms of merit. docs/scheduling.md says how they were chosen.
constexpr double length_weight = 1.25;
constexpr double slowdown_weight_s = 140;
constexpr double age_weight = 1;
constexpr double urgency_weight = 15;
constexpr double fill_weight = 0.5;
constexpr double alignment_weight = 2.5;

// Small jobs go first, since they delay others least. So do the widest, whose chances are rare and
// cost a drained machine to bring about.
constexpr double small_weight = 1;
constexpr double wide_weight = 6;

constexpr double blocked_merit = -0.5;
constexpr double drain_weight = 0.35;
constexpr double overdue_merit = 100;
constexpr double least_share = 1e-7;
constexpr double batch_age_spread = 0.01;

bool alike(const Job& left, const Job& right) {
    return left.limit == right.limit && left.user == right.user && left.kind == right.kind &&
           left.tier == right.tier && left.handicap == right.handicap &&
           left.demand == right.demand;
}

// Favours a job that fills the gap, and whose needs are in the proportions of what is free.
double packing_merit(const Job& job, const Snapshot& snapshot) {
    double fill = 0;
    double product = 0;
    double needed = 0;
    double offered = 0;
    for (const Need& need : job.demand) {
        const double share = share_of(need, snapshot.resources);
        const double free =
            share_of({need.resource, snapshot.free[need.resource]}, snapshot.resources);
        fill = std::max(fill, share > 0 ? share / free : 0);
        product += share * free;
        needed += share * share;
        offered += free * free;
    }
    const double cosine = product > 0 ? product / std::sqrt(needed * offered) : 1;
    return fill_weight * fill + alignment_weight * (cosine - 1);
}

double merit_of(const Batch& batch, const Snapshot& snapshot) {
    if (batch.overdue()) {
        return overdue_merit + batch.age;
    }
    const Forecast& forecast = *batch.forecast;
    const double merit = std::log(1 + slowdown_weight_s * forecast.slowdown_rate()) -
                         length_weight * (forecast.log_length() + batch.job->handicap) +
                         wide_weight * batch.share - small_weight * std::log(batch.share) +
                         age_weight * batch.age + urgency_weight * batch.urgency();
    if (batch.blocked_for == Seconds(0)) {
        return merit + packing_merit(*batch.job, snapshot);
    }
    // Holding resources for a blocked job takes them for its wait as well as for its run.
    const double stretch = 1 + batch.blocked_for.value_or(no_limit) / forecast.mean();
    return merit + blocked_merit - length_weight * std::log(stretch);
}

} // namespace

void rank(const Snapshot& snapshot, const Experience& experience, Backfiller& backfiller,
          std::vector<Batch>& ranking) {
    const RealSeconds max_wait = experience.max_wait();
    const auto spread = std::chrono::floor<Seconds>(batch_age_spread * max_wait);
    ranking.clear();
    for (QueueIndex index = 0; index < snapshot.pending.size(); ++index) {
        const Job& job = *snapshot.pending[index];
        if (!ranking.empty() && alike(job, *ranking.back().job) &&
            std::chrono::abs(job.eligible - ranking.back().job->eligible) <= spread) {
            ++ranking.back().end;
            continue;
        }
        Batch& batch = ranking.emplace_back(Batch{
            .first = index,
            .end = index + 1,
            .job = &job,
            .tier = job.tier,
            .forecast = &experience.forecast(job),
            .share = std::clamp(dominant_share(job.demand, snapshot.resources), least_share, 1.0),
            .age = std::max(snapshot.now - job.eligible, Seconds(0)) / max_wait,
            .blocked_for = fits(job.demand, snapshot.free)
                               ? Seconds(0)
                               : backfiller.releases().time_until_free(job.demand)});
        // A wide job will still have to wait for the machine to drain once it is overdue.
        batch.age +=
            drain_weight * std::min(batch.age, batch.blocked_for.value_or(Seconds(0)) / max_wait);
        batch.merit = merit_of(batch, snapshot);
    }
    std::ranges::sort(ranking, [](const Batch& left, const Batch& right) {
        return std::tie(left.tier, left.merit, right.first) >
               std::tie(right.tier, right.merit, left.first);
    });
}

} // namespace fathom::select
