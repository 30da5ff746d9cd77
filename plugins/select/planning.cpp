// The planner's thread: copies the queue, decides with no lock held, and lifts priorities.
#include "plugins/select/planning.hpp"

#include "plugins/select/stopwatch.hpp"

#include <algorithm>

namespace fathom::planner {
namespace {

using slurm::Lock;

// Jobs age, so there is a pass this often even if nothing happens.
constexpr Seconds longest_calm{5};
constexpr Seconds between_saves{60};

} // namespace

void Planning::undo_earlier_lifts() {
    auto ledger = live::read_ledger(setup_->slurm.state_folder);
    if (!ledger) {
        slurm::log_error(ledger.error().message);
        return;
    }
    // It is kept: Slurm's saved state has the lifts until it is next written.
    ledger_ = std::move(*ledger);
    const Lock lock(Lock::Jobs::write);
    slurm::Priorities::restore(ledger_);
}

void Planning::configure(std::shared_ptr<const Setup> setup) {
    save_learning();
    planner_.reset();
    learning_.reset();
    view_ = {};
    const bool is_first = std::exchange(setup_, std::move(setup)) == nullptr;
    if (is_first) {
        undo_earlier_lifts();
    }
    const Settings& settings = setup_->settings;
    problem_ = setup_->problem;
    if (settings.mode != Mode::off) {
        auto opened = without_exceptions(
            [&] { return live::Learning::open(settings, setup_->slurm.state_folder); });
        if (opened) {
            learning_ = std::move(*opened);
            Complaint().unless(without_exceptions([&] { return learning_->restore(); }));
            planner_.emplace(learning_->policy(), settings.mode);
        } else {
            problem_ = opened.error().message;
            slurm::log_error(problem_ + "; scheduling as stock Slurm");
        }
    }
    if (!planner_ || settings.mode != Mode::on) {
        shared_.stand_down();
    }
    slurm::log_info(fmt::format("mode {}, policy {}", name_of(planner_ ? settings.mode : Mode::off),
                                settings.policy));
}

Status Planning::enter_in_ledger(std::span<const live::Lift> lifts) {
    live::Ledger news;
    const auto note = [&](std::uint32_t job_id, std::uint32_t stock, bool is_lifted) {
        const auto entry = ledger_.find(job_id);
        if (entry != ledger_.end() ? entry->second != stock && planner_->may_lift(job_id)
                                   : is_lifted) {
            news[job_id] = stock;
        }
    };
    // Otherwise a restart would take what scontrol top has since given a job for a lift.
    for (const live::JobView& job : view_.pending.jobs) {
        note(job.id, job.priority, false);
    }
    for (const live::Lift& lift : lifts) {
        note(lift.job_id, lift.stock, true);
    }
    if (news.empty()) {
        return {};
    }
    live::Ledger ledger = std::move(news);
    std::ranges::copy_if(ledger_, std::inserter(ledger, ledger.end()),
                         [&](const auto& entry) { return planner_->may_lift(entry.first); });
    return live::write_ledger(setup_->slurm.state_folder, ledger).map([&] {
        ledger_ = std::move(ledger);
    });
}

void Planning::observe(Costs& costs, forecast::Scene* scene) {
    {
        const Lock lock(Lock::Jobs::read);
        const Stopwatch stopwatch(costs.locked);
        shared_.reader.read(setup_->settings.partitions, view_,
                            [&](std::uint32_t job_id) { return planner_->has_chosen(job_id); });
        if (scene != nullptr) {
            shared_.reader.read_rules(*scene);
        }
        shared_.placer.begin_pass();
        are_lifts_sticky_ = slurm::Priorities::are_sticky();
    }
    const Stopwatch stopwatch(costs.deciding);
    has_learned_ = has_learned_ || !view_.ended.jobs.empty();
    shared_.reader.complete(view_);
    planner_->observe(view_);
}

void Planning::carry_out(const live::Outcome& outcome, Costs& costs) {
    if (are_lifts_sticky_) {
        if (const Status entered = enter_in_ledger(outcome.lifts); !entered) {
            throw std::runtime_error(entered.error().message);
        }
    }
    std::unique_ptr<live::NodeTable> nodes;
    if (planner_->nodes().has_devices()) {
        const Stopwatch stopwatch(costs.deciding);
        nodes = std::make_unique<live::NodeTable>(planner_->nodes());
    }
    const Lock lock(Lock::Jobs::write);
    const Stopwatch stopwatch(costs.locked);
    if (!slurm::is_stopping() && shared_.priorities.differ_from(outcome.lifts)) {
        shared_.priorities.apply(outcome.lifts, view_.machine.partitions);
    }
    nodes = shared_.placer.install(std::move(nodes));
    shared_.planned = now();
}

void Planning::set_scene(std::shared_ptr<forecast::Scene> scene) {
    scene->now = view_.now;
    scene->machine = view_.machine;
    planner_->copy_jobs(scene->pending, scene->running);
    scene->ended = ended_;
    if (auto* policy = dynamic_cast<select::LearningPolicy*>(&learning_->policy())) {
        scene->experience = policy->experience();
    }
    shared_.scene = std::move(scene);
    shared_.wants_scene = false;
}

live::Plan Planning::pass() {
    Costs costs;
    auto scene = shared_.wants_scene ? std::make_shared<forecast::Scene>() : nullptr;
    observe(costs, scene.get());
    const live::Outcome& outcome = [&]() -> const live::Outcome& {
        const Stopwatch stopwatch(costs.deciding);
        return planner_->decide(view_, true);
    }();
    if (setup_->settings.mode == Mode::on) {
        carry_out(outcome, costs);
    }
    live::Plan plan = [&] {
        const Stopwatch stopwatch(costs.deciding);
        return planner_->explain(view_, shared_.waits);
    }();
    // Only now, so that the record of a chosen job says when it was chosen.
    if (outcome.wants_scheduling) {
        slurm::request_scheduling();
    }
    ended_.observe(view_);
    if (scene != nullptr) {
        set_scene(std::move(scene));
    }
    view_.forget_changes();
    plan.locks_held = costs.locked + shared_.last_sweep.load();
    plan.decision_time = costs.deciding;
    return plan;
}

void Planning::save_learning() {
    saved_ = now();
    if (learning_ && has_learned_) {
        has_learned_ = !saving_.unless(without_exceptions([&] { return learning_->save(); }));
    }
}

void Planning::step() {
    if (auto setup = shared_.setup.load(); setup != setup_) {
        configure(std::move(setup));
    } else if (std::chrono::abs(now() - passed_) < longest_calm &&
               !(planner_ && (slurm::has_changed_since(passed_) || shared_.reader.is_behind() ||
                              shared_.wants_scene))) {
        return;
    }
    passed_ = now();
    live::Plan plan{.problem = problem_};
    if (planner_) {
        const Status passed = without_exceptions([&] {
            plan = pass();
            return Status();
        });
        if (!passing_.unless(passed)) {
            plan.problem = passed.error().message;
            view_ = {};
            shared_.stand_down();
        }
    }
    plan.date = now();
    plan.mode = name_of(setup_->settings.mode);
    plan.policy = setup_->settings.policy;
    shared_.plan = std::make_shared<const live::Plan>(std::move(plan));
    if (now() - saved_ >= between_saves) {
        save_learning();
        // By now Slurm has saved its state without the lifts.
        if (setup_->settings.mode != Mode::on && !std::exchange(ledger_, {}).empty()) {
            Complaint().unless(live::write_ledger(setup_->slurm.state_folder, ledger_));
        }
    }
}

void Planning::finish() {
    if (setup_ == nullptr) {
        return;
    }
    if (planner_) {
        // The jobs that have ended since the last pass are learned from too.
        Costs costs;
        observe(costs);
    }
    save_learning();
    shared_.stand_down();
}

} // namespace fathom::planner
