// Draws a future's runtimes and arrivals, and plays it.
#include "select/forecast/stage.hpp"
#include "select/simulation/controller.hpp"

#include <cmath>
#include <numeric>

namespace fathom::forecast {
namespace {

// A future has as many arrivals as are remembered, or this many if that is more.
constexpr std::size_t least_arrivals = 300;

// How often a user's jobs of one limit are all short, or all long, in the same future.
constexpr double chance_of_likeness = 0.5;

// The work that lies beyond a play may take this many times as long as forecast, or as short.
constexpr double backlog_spread = 2;

// From 0 to 1. It is the same in each scene, so that forecasts change only when the cluster does,
// and over successive futures it covers that range evenly.
double luck_of(std::uint64_t key, std::uint32_t future) {
    key = (key ^ key >> 30U) * 0xbf58476d1ce4e5b9;
    key = (key ^ key >> 27U) * 0x94d049bb133111eb;
    const auto step = static_cast<double>((key >> 8U) % 4);
    const double stride = std::sqrt(2 + step + (step > 1 ? 1 : 0));
    return std::fmod(std::ldexp(static_cast<double>(key >> 11U), -53) + future * stride, 1);
}

} // namespace

Seconds Stage::runtime_of(const Actor& actor, std::uint32_t future) const {
    const live::JobView& view = *actor.view;
    if (view.end > view.start) {
        return view.end - view.start;
    }
    const std::uint64_t own = std::uint64_t{actor.task + 1} << 32U | view.id;
    const std::uint64_t shared = std::uint64_t{view.user} << 32U ^ view.limit.count();
    const bool is_alike = luck_of(~shared, future) < chance_of_likeness;
    return scene_.experience.forecast(actor.job.job)
        .quantile(luck_of(is_alike ? shared : own, future), actor.job.head_start,
                  actor.job.job.limit);
}

// What arrives is what did arrive, from some moment of the last period on, and round again.
void Stage::draw(std::uint32_t future) {
    std::vector<select::PastJob>& jobs = workload_.jobs;
    jobs.clear();
    outset_.merits.clear();
    const auto add = [&](const Actor& actor) {
        const live::JobView& view = *actor.view;
        // Under priority/basic, nice is in the order already.
        outset_.merits.push_back(
            {workload_.site.priority.is_multifactor ? view.standing : live::Standing(),
             view.pinned ? view.priority : 0});
        select::PastJob& job = jobs.emplace_back(actor.job);
        job.job.id = jobs.size() - 1;
        job.runtime = runtime_of(actor, future);
    };
    std::ranges::for_each(present_, add);
    if (arrivals_.empty()) {
        return;
    }
    Seconds shift = Seconds(1) + std::chrono::floor<Seconds>(luck_of(1, future) * period_);
    auto next = std::ranges::upper_bound(arrivals_, scene_.now - shift, {},
                                         [](const Actor& actor) { return actor.view->eligible; });
    for (std::size_t count = std::max(arrivals_.size(), least_arrivals); count > 0; --count) {
        if (next == arrivals_.end()) {
            next = arrivals_.begin();
            shift += period_;
        }
        add(*next);
        jobs.back().job.eligible = next->view->eligible + shift;
        outset_.merits.back().priority = 0;
        ++next;
    }
}

simulation::Schedule Stage::run(std::vector<select::JobId> awaited, CpuTime budget,
                                Timestamp& end) {
    const Timestamp latest = std::exchange(end, scene_.now);
    if (awaited.empty()) {
        return {};
    }
    if (policy_ != nullptr) {
        policy_->experience() = scene_.experience;
    }
    std::optional<CpuTime> deadline;
    const auto goes_on = [&](simulation::Controller& controller) {
        end = controller.now();
        while (!awaited.empty() && controller.history().starts[awaited.back()] >= scene_.now) {
            awaited.pop_back();
        }
        deadline = deadline.value_or(cpu_time() + budget);
        return !awaited.empty() && end < latest && cpu_time() < deadline;
    };
    return simulation::resume(workload_, outset_, policy_, goes_on).starts;
}

Starts Stage::play(std::uint32_t future, CpuTime budget) {
    draw(future);
    std::vector<select::JobId> awaited(outset_.jobs - outset_.allocations.size());
    std::iota(awaited.begin(), awaited.end(), outset_.allocations.size());
    Timestamp end = Timestamp::max();
    const simulation::Schedule played = run(std::move(awaited), budget, end);

    const double pace = std::pow(backlog_spread, 2 * luck_of(2, future) - 1);
    std::vector<RealSeconds> backlogs(workload_.site.partitions.size());
    const auto has_started = [&](Timestamp start) { return start >= scene_.now; };
    Starts starts;
    for (const Role& role : roles_) {
        const auto tasks = role.place ? std::span(played).subspan(*role.place, role.tasks)
                                      : std::span<const Timestamp>();
        Timestamp& start = starts.emplace_back(
            !tasks.empty() && has_started(tasks.front()) ? tasks.front() : Timestamp::max());
        const auto left = role.view->tasks - std::ranges::count_if(tasks, has_started);
        if (left == 0 || !role.fits || !role.view->obstacle.empty()) {
            continue;
        }
        const RealSeconds work = pace * std::min(casting_.share_of(role.job), 1.0) *
                                 scene_.experience.forecast(role.job.job).mean();
        RealSeconds& backlog = backlogs[role.job.partition];
        if (start == Timestamp::max()) {
            start = past_barriers(role, end + std::chrono::ceil<Seconds>(backlog + work));
        }
        backlog += work * left;
    }
    return starts;
}

Timestamp Stage::past_barriers(const Role& role, Timestamp start) const {
    for (const std::uint32_t barrier : role.barriers) {
        const select::AdvanceReservation& reservation = workload_.site.reservations[barrier];
        if (start + role.job.job.limit > reservation.start) {
            start = std::max(start, reservation.end);
        }
    }
    return start;
}

Starts Stage::play(std::uint32_t future, CpuTime budget, std::span<const Variant> variants,
                   Timestamp end) {
    draw(future);
    std::vector<select::JobId> awaited;
    for (const Variant& variant : variants) {
        const Role& role = roles_[variant.role];
        awaited.push_back(*role.place);
        for (select::JobId id = *role.place; id < *role.place + role.tasks; ++id) {
            select::PastJob& job = workload_.jobs[id];
            const auto runtime = std::chrono::ceil<Seconds>(job.runtime * variant.stretch);
            job = variant.job;
            job.job.id = id;
            job.runtime = std::min(runtime, job.job.limit);
            outset_.merits[id].standing.parts[live::Standing::partition] += variant.more_standing;
        }
    }
    const simulation::Schedule played = run(awaited, budget, end);
    Starts starts;
    for (const select::JobId id : awaited) {
        starts.push_back(played[id] >= scene_.now ? played[id] : Timestamp::max());
    }
    return starts;
}

} // namespace fathom::forecast
