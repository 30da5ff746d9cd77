// The rules of docs/rules.md, in every pass of the planner on simulated sites.
#include "tests/plan/scenes.hpp"
#include "tests/simulation/real_site.hpp"

#include <map>

namespace fathom::select::test {
namespace {

// Follows the views, and holds each pair of waiting jobs against the rules as they are worded.
class Referee {
public:
    void operator()(const live::View& view, const std::vector<live::Lift>* lifts) {
        if (lifts == nullptr) {
            follow(view);
            return;
        }
        std::map<std::uint32_t, std::uint32_t> lifted;
        for (const live::Lift& lift : *lifts) {
            lifted[lift.job_id] = lift.priority;
            breaches += lift.priority <= pending_.at(lift.job_id).view.priority ? 1 : 0;
        }
        for (const auto& [id, job] : pending_) {
            const auto lift = lifted.find(id);
            for (const auto& [other_id, other] : pending_) {
                if (lift == lifted.end() || !competes(job, other) ||
                    !ranks_above(other.view, job.view)) {
                    continue;
                }
                const auto others = lifted.find(other_id);
                const bool passes =
                    (others != lifted.end() ? others->second : other.view.priority) <= lift->second;
                const bool is_barred = is_ahead(other.view, job.view) ||
                                       is_within_what_is_over(view, other.view, job.view);
                breaches += passes && is_barred ? 1 : 0;
                free_passes += passes && !is_barred ? 1 : 0;
                kept += !passes && is_barred ? 1 : 0;
            }
        }
    }

    std::size_t breaches = 0;
    std::size_t free_passes = 0;
    std::size_t kept = 0;

private:
    struct Pending {
        live::JobView view;
        bool needs_license = false;
    };

    void follow(const live::View& view) {
        if (view.is_whole) {
            pending_.clear();
        }
        for (const std::uint32_t id : view.gone) {
            pending_.erase(id);
        }
        for (const live::JobView& job : view.pending.jobs) {
            pending_[job.id] = {job, std::ranges::any_of(view.pending.uses_of(job), [&](auto use) {
                                    return view.machine.kinds[use.kind].starts_with("license/");
                                })};
        }
        for (const live::JobView& job : view.running.jobs) {
            pending_.erase(job.id);
        }
        for (const live::Rank& rank : view.ranks) {
            if (const auto job = pending_.find(rank.job_id); job != pending_.end()) {
                job->second.view.priority = rank.priority;
            }
        }
    }

    static bool competes(const Pending& one, const Pending& other) {
        return one.view.obstacle != "Reservation" && other.view.obstacle != "Reservation" &&
               (one.view.partition == other.view.partition ||
                (one.needs_license && other.needs_license));
    }

    static bool ranks_above(const live::JobView& one, const live::JobView& other) {
        return std::tuple(other.priority, one.submit, one.id) <
               std::tuple(one.priority, other.submit, other.id);
    }

    static bool is_ahead(const live::JobView& one, const live::JobView& other) {
        return !std::ranges::equal(one.standing.parts, other.standing.parts, std::less_equal());
    }

    // The tree has accounts, and users in them.
    static bool is_within_what_is_over(const live::View& view, const live::JobView& one,
                                       const live::JobView& other) {
        const auto parent_of = [&](std::uint32_t share) { return view.shares[share].parent; };
        const auto is_over = [&](std::uint32_t share) {
            const live::ShareView& own = view.shares[share];
            return own.usage > 1.02 * (own.share * view.shares[own.parent].usage);
        };
        return parent_of(one.share) == parent_of(other.share)
                   ? !is_over(one.share) && is_over(other.share)
                   : !is_over(parent_of(one.share)) && is_over(parent_of(other.share));
    }

    std::map<std::uint32_t, Pending> pending_;
};

struct Rival {
    Seconds runtime;
    std::uint32_t shares = 1;
    double demand = 1; // in machines
    double usage = 0;  // beforehand
};

// Twenty accounts that hardly run, and some that want more than they can have.
Workload contended(std::span<const Rival> rivals, Seconds contention) {
    Workload workload{.site = {.resources = {{"cpu", 8}}}};
    const std::size_t users = rivals.size() + 20;
    add_fair_share(workload.site, users, 1);
    for (std::size_t user = 0; user < rivals.size(); ++user) {
        workload.site.associations[1 + user].shares = rivals[user].shares;
        workload.site.associations[1 + users + user].usage = rivals[user].usage;
    }
    std::vector<double> wanted(rivals.size());
    for (Seconds time{}; time < contention; time += 1h) {
        const auto submit = [&](UserId user, Seconds runtime, Amount cpus) {
            add_job(workload, time, runtime,
                    {.limit = 2 * runtime, .demand = {{0, cpus}}, .user = user})
                .association = 1 + users + user;
        };
        for (UserId user = 0; user < rivals.size(); ++user) {
            for (wanted[user] += 4 * rivals[user].demand * (1.0h / rivals[user].runtime);
                 wanted[user] > 0; --wanted[user]) {
                submit(user, rivals[user].runtime, 2);
            }
        }
        submit(rivals.size() + time / 1h % 20, 5min, 1);
    }
    return workload;
}

RealSeconds time_of(UserId user, const Workload& workload, const Schedule& schedule,
                    Seconds contention) {
    RealSeconds time{};
    for (const PastJob& past : workload.jobs) {
        const Seconds left = noon + contention - schedule[past.job.id];
        time += past.job.user == user ? std::clamp(left, 0s, past.runtime) : 0s;
    }
    return time;
}

} // namespace

TEST_CASE("no job is lifted past one that the site has put ahead, or that is within its share") {
    for (const PolicyKind& kind : policy_kinds()) {
        CAPTURE(kind.name);
        Referee referee;
        for (std::uint64_t seed = 0; seed < 8; ++seed) {
            const Workload workload = real_workload(seed, {.nodes = 8, .jobs = 200, .load = 1.2});
            REQUIRE(simulation::replay(workload, *policy_named(kind.name), std::ref(referee)));
        }
        CHECK(referee.breaches == 0);
        CHECK(referee.free_passes > 1000);
        CHECK(referee.kept > 1000);
    }
}

TEST_CASE("under sustained contention each account gets what it would on stock Slurm") {
    using Rivals = std::vector<Rival>;
    const Rivals rivals = GENERATE(Rivals{{4h}, {20min}}, Rivals{{4h, 3}, {30min, 1}},
                                   Rivals{{4h, 1, 0.5}, {2h, 1, 0.5}, {30min, 1, 1.2}},
                                   Rivals{{3h}, {30min, 1, 1, 8 * 86400}});
    const Seconds span = std::chrono::days(4);
    const Workload workload = contended(rivals, span);
    const Schedule stock = replayed(workload, "backfill");
    for (const PolicyKind& kind : policy_kinds()) {
        for (const std::optional<Seconds> max_wait : {std::optional<Seconds>(), {3h}}) {
            const Schedule ours = replayed(workload, kind.name, max_wait);
            for (UserId user = 0; user < rivals.size(); ++user) {
                CAPTURE(rivals.size(), rivals[0].shares, rivals[1].usage, kind.name,
                        max_wait.has_value(), user);
                CHECK(time_of(user, workload, ours, span) / time_of(user, workload, stock, span) ==
                      Approx(1).margin(0.1));
            }
        }
    }
}

TEST_CASE("an account that wants less than its part of the machine gets it in the long run") {
    const Rival modest{GENERATE(4h, 12h), 1, GENERATE(0.15, 0.3, 0.45)};
    const Seconds span = std::chrono::days(14);
    const Workload workload =
        contended(std::array{modest, Rival{1h, 1, 1.05 - modest.demand}}, span);
    CAPTURE(modest.runtime.count(), modest.demand);
    CHECK(time_of(0, workload, replayed(workload, "plan"), span) /
              time_of(0, workload, replayed(workload, "backfill"), span) ==
          Approx(1).margin(0.1));
}

} // namespace fathom::select::test
