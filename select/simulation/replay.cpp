// The passing of time: when the planner and each of Slurm's schedulers run.
#include "select/simulation/replay.hpp"

#include "select/simulation/backfill.hpp"
#include "select/simulation/main_scheduler.hpp"
#include "select/simulation/planner_plugin.hpp"

namespace fathom::simulation {
namespace {

// Live, the planner passes five times a second while anything changes.
constexpr int most_passes_at_once = 8;

// A scheduler's pass is left out wherever no job could start in it.
class Replay {
public:
    Replay(const select::Workload& workload, const select::SchedulerSettings& settings,
           const Outset* outset = nullptr)
        : settings_(settings), controller_(workload, outset), main_(controller_, settings_),
          backfill_(controller_, settings_) {
        settings_.bf_licenses |= workload.site.nodes.empty();
    }

    void load(Plugin& plugin) { controller_.load(plugin); }

    void plan_with(select::Policy& policy, Watcher watcher) {
        controller_.load(planner_.emplace(controller_, policy, std::move(watcher)));
    }

    Result<History> run(Clock* clock) {
        while (next_time() != Timestamp::max()) {
            step(next_time());
            if (clock != nullptr) {
                clock->store(controller_.now(), std::memory_order_relaxed);
            }
        }
        if (const auto left = controller_.queue().jobs(); !left.empty()) {
            return fail("job {} never starts, even on the empty machine", left[0]->past->name);
        }
        return std::move(controller_.history());
    }

    History run_while(const std::function<bool(Controller&)>& goes_on) {
        step(controller_.now());
        while (goes_on(controller_) && next_time() != Timestamp::max()) {
            step(next_time());
        }
        return std::move(controller_.history());
    }

    // For a new replay of the trunk's workload. The trunk is in a pass of its planner.
    void branch_from(const Replay& trunk, select::Policy& policy, Timestamp end,
                     const std::function<void(const Spell&)>& visit) {
        controller_.branch_from(trunk.controller_);
        last_backfill_ = trunk.last_backfill_;
        next_full_ = trunk.next_full_;
        is_stale_ = true;
        plan_with(policy, {});
        std::vector<const select::PastJob*> waiting;
        for (Timestamp time = controller_.now(); time < end; time = next_time()) {
            step(time);
            waiting.clear();
            for (const Job* job : controller_.queue().jobs()) {
                if (!job->in_reservation && controller_.obstacle_of(*job).empty()) {
                    waiting.push_back(job->past);
                }
            }
            visit({time, std::min(next_time(), end), controller_.running(), waiting});
        }
    }

private:
    [[nodiscard]] Timestamp next_time() const {
        return std::min({controller_.next_event(), next_backfill_, next_full_});
    }

    [[nodiscard]] static Timestamp next_multiple(Timestamp from, Seconds interval) {
        const Seconds past =
            interval > Seconds(0) ? from.time_since_epoch() % interval : Seconds(0);
        return past > Seconds(0) ? from - past + interval : from - past;
    }

    void step(Timestamp time) {
        const bool is_event = controller_.advance(time);
        const bool is_full = next_full_ <= time;
        const bool was_due = next_backfill_ <= time;
        next_full_ = is_full ? Timestamp::max() : next_full_;
        next_backfill_ = Timestamp::max();
        if (!controller_.might_start_any()) {
            return;
        }
        // Priorities that are new wake the planner, which wakes the main scheduler.
        const bool is_reordered = controller_.update_priorities();
        if (is_event || is_full || is_reordered || is_stale_) {
            // The end of preempted jobs calls the main scheduler again at once.
            if ((schedule(is_full) && !controller_.might_start_any()) ||
                controller_.next_event() <= time) {
                return;
            }
        }
        const Timestamp due =
            next_multiple(std::max(time, last_backfill_ + Seconds(1)), settings_.bf_interval);
        if (settings_.backfills &&
            (was_due || due == time || settings_.bf_interval == Seconds(0))) {
            last_backfill_ = time;
            is_stale_ = backfill_.run() > 0 && planner_ && planner_->is_surprised();
            await_change(time);
        } else if (settings_.backfills) {
            next_backfill_ = due;
        } else {
            await_change(time);
        }
    }

    // With no event, only other priorities can let another job start, or a refusal that has lapsed.
    void await_change(Timestamp time) {
        const Timestamp change =
            is_stale_ ? time + Seconds(1) : controller_.multifactor().next_change();
        if (change != Timestamp::max() && controller_.next_event() != Timestamp::max()) {
            next_backfill_ =
                next_multiple(std::max(change, time + Seconds(1)), settings_.bf_interval);
        }
    }

    // Returns whether any job has started.
    bool schedule(bool is_full) {
        std::size_t started = 0;
        for (int round = 0; round < most_passes_at_once; ++round) {
            if (planner_) {
                planner_->pass();
            }
            // The planner wakes the scheduler for as long as a chosen job has not been tried.
            const MainScheduler::Pass pass = main_.run(is_full || planner_);
            started += pass.started;
            if (pass.was_cut_short && settings_.sched_interval > Seconds(0)) {
                next_full_ =
                    next_multiple(controller_.now() + Seconds(1), settings_.sched_interval);
            }
            if (!planner_ || !planner_->is_surprised() || !controller_.might_start_any()) {
                break;
            }
        }
        is_stale_ = false;
        return started > 0;
    }

    select::SchedulerSettings settings_;
    Controller controller_;
    MainScheduler main_;
    Backfill backfill_;
    std::optional<PlannerPlugin> planner_;

    Timestamp last_backfill_ = Timestamp::min();
    Timestamp next_backfill_ = Timestamp::max();
    Timestamp next_full_ = Timestamp::max();
    bool is_stale_ = false; // the backfill scheduler has started what the planner had not chosen
};

Result<History> replay_with(const select::Workload& workload,
                            const select::SchedulerSettings& settings,
                            const std::function<void(Replay&)>& prepare = {},
                            Clock* clock = nullptr) {
    const select::Amounts all = select::capacities(workload.site.resources);
    for (select::JobId id = 0; id < workload.jobs.size(); ++id) {
        const select::PastJob& past = workload.jobs[id];
        if (past.job.id != id ||
            (id > 0 && past.job.eligible < workload.jobs[id - 1].job.eligible)) {
            return fail("job {} is out of order", past.name);
        }
        if (!select::fits(past.job.demand, all)) {
            return fail("job {} asks for more than the machine has", past.name);
        }
    }
    if (workload.jobs.empty()) {
        return History();
    }
    Replay replay(workload, settings);
    if (prepare) {
        prepare(replay);
    }
    return replay.run(clock);
}

} // namespace

Result<History> replay(const select::Workload& workload) {
    return replay_with(workload, workload.site.scheduler);
}

Result<History> replay(const select::Workload& workload, Plugin& plugin) {
    return replay_with(workload, workload.site.scheduler,
                       [&](Replay& replay) { replay.load(plugin); });
}

Result<History> replay_easy(const select::Workload& workload, Clock* clock) {
    return replay_with(workload,
                       {.default_queue_depth = SIZE_MAX,
                        .bf_interval = Seconds(0),
                        .bf_resolution = Seconds(1),
                        .bf_max_job_test = SIZE_MAX,
                        .bf_job_part_count_reserve = 1},
                       {}, clock);
}

Result<History> replay(const select::Workload& workload, std::string_view scheduler,
                       const select::PolicyOptions& options, Clock* clock) {
    if (scheduler == "backfill" || scheduler == "easy") {
        return scheduler == "easy" ? replay_easy(workload, clock)
                                   : replay_with(workload, workload.site.scheduler, {}, clock);
    }
    if (std::ranges::count(select::policy_kinds(), scheduler, &select::PolicyKind::name) == 0) {
        return fail("{}, backfill, easy", select::make_policy(scheduler, {}).error().message);
    }
    return select::make_policy(scheduler, options).and_then([&](const auto& policy) {
        return replay_with(
            workload, workload.site.scheduler,
            [&](Replay& replay) { replay.plan_with(*policy, {}); }, clock);
    });
}

Result<History> replay(const select::Workload& workload, select::Policy& policy, Watcher watcher) {
    return replay_with(workload, workload.site.scheduler,
                       [&](Replay& replay) { replay.plan_with(policy, std::move(watcher)); });
}

History resume(const select::Workload& workload, const Outset& outset, select::Policy* policy,
               const std::function<bool(Controller&)>& goes_on) {
    Replay replay(workload, workload.site.scheduler, &outset);
    if (policy != nullptr) {
        replay.plan_with(*policy, {});
    }
    return replay.run_while(goes_on);
}

Result<History> replay_branching(const select::Workload& workload, select::Policy& policy,
                                 Brancher& brancher) {
    return replay_with(workload, workload.site.scheduler, [&](Replay& trunk) {
        trunk.plan_with(policy, {});
        brancher = [&workload, &trunk](select::Policy& other, Timestamp end, const auto& visit) {
            Replay(workload, workload.site.scheduler).branch_from(trunk, other, end, visit);
        };
    });
}

} // namespace fathom::simulation
