#include "select/mrsch/agent.hpp"

#include <algorithm>
#include <numeric>

namespace fathom::select::mrsch {
namespace {

// Each costs a search of the timeline, and nice can give every job a tier of its own. Past these,
// only overdue jobs get one.
constexpr std::size_t most_reservations = 16;

// A pass that starts more jobs than this values each further window only once.
constexpr std::size_t most_single_choices = 32;

} // namespace

void Agent::line_up() {
    line_.clear();
    for (QueueIndex index = 0; index < snapshot_->pending.size(); ++index) {
        const Job* job = snapshot_->pending[index];
        if (line_.empty() || line_.back().job != job) {
            line_.push_back({job, index, index});
        }
        ++line_.back().end;
    }
    const auto place = [&](const Tasks& tasks) {
        return std::pair(-std::int64_t{tasks.job->tier},
                         is_overdue(tasks) ? tasks.job->eligible : Timestamp::max());
    };
    if (!std::ranges::is_sorted(line_, {}, place)) {
        std::ranges::stable_sort(line_, {}, place);
    }
    startable_ = line_;
}

// The front of a long queue can fill the window for days, and hide every short job behind it. So
// half of the window goes to the shortest of these.
void Agent::bring_shortest_forward(Line jobs) {
    lengths_.clear();
    for (std::size_t place = 0; place < jobs.size(); ++place) {
        const Job& job = *jobs[place].job;
        lengths_.emplace_back(knowledge_->forecast(job).log_length() + job.handicap, place);
    }
    const auto shortest = std::span(lengths_).first(window_size / 2);
    std::ranges::partial_sort(lengths_, lengths_.begin() + std::ssize(shortest));
    std::ranges::sort(shortest, {}, &Length::second);
    auto next = jobs.begin();
    for (const auto& [length, place] : shortest) {
        const auto job = jobs.begin() + static_cast<std::ptrdiff_t>(place);
        std::rotate(next++, job, job + 1);
    }
}

void Agent::enter(Line tier) {
    const Line fresh(
        std::ranges::partition_point(tier, [&](const Tasks& tasks) { return is_overdue(tasks); }),
        tier.end());
    if (fresh.size() > window_size) {
        bring_shortest_forward(fresh.subspan(window_size / 2));
    }
    if (startable_.data() < tier.data() + tier.size()) {
        startable_ = Line(line_).subspan(tier.data() - line_.data());
    }
    // What all the rivals have in common must not make them seem long or short to the network.
    double handicaps = 0;
    for (const Tasks& tasks : tier) {
        handicaps += tasks.job->handicap;
    }
    senses_.compare_handicaps_with(
        static_cast<float>(handicaps / static_cast<double>(tier.size())));
    is_backfilling_ = decision_->reservations.size() >= most_reservations;
}

// Returns whether a task has started.
bool Agent::take(Tasks& tasks) {
    const bool starts = backfiller_.try_start(tasks.first);
    if (starts) {
        senses_.start(*tasks.job);
    } else if (backfiller_.reserve(tasks.first)) {
        is_backfilling_ = true;
    } else {
        return false;
    }
    taken_.push_back(tasks.job->id);
    decision_->order.push_back(tasks.first++);
    return starts;
}

// A job that cannot start stays so for the rest of the pass.
bool Agent::anything_can_start() {
    while (!startable_.empty() &&
           (startable_[0].empty() || !backfiller_.can_start(startable_[0].first))) {
        startable_ = startable_.subspan(1);
    }
    return !startable_.empty();
}

// Backfilling passes a blocked job by. If that is overdue, it gets a reservation too, provided that
// its tier has reserved none of its resources.
bool Agent::passes_by(Tasks& tasks) {
    if (backfiller_.can_start(tasks.first)) {
        return false;
    }
    if (is_overdue(tasks)) {
        take(tasks);
    }
    return true;
}

// Tops the window up. An overdue job has it to itself.
void Agent::fill_window(Line& unseen, bool backfilling) {
    const auto left_out = [&](Tasks* tasks) {
        return tasks->empty() || (backfilling && passes_by(*tasks));
    };
    std::erase_if(seated_, left_out);
    for (; !unseen.empty() && seated_.size() < window_size &&
           (seated_.empty() || !is_overdue(*seated_[0]));
         unseen = unseen.subspan(1)) {
        if (!left_out(unseen.data())) {
            seated_.push_back(unseen.data());
        }
    }
}

void Agent::value_window() {
    window_.jobs.clear();
    window_.states.clear();
    for (const Tasks* tasks : seated_) {
        window_.jobs.push_back(tasks->first);
        window_.states.push_back(senses_.job(tasks->first, backfiller_.can_start(tasks->first)));
    }
    window_.situation = senses_.situation(window_.states, is_backfilling_);
    network_.value(window_.situation, window_.states, window_.values);
}

void Agent::rank_window() {
    seats_.resize(seated_.size());
    std::iota(seats_.begin(), seats_.end(), 0);
    if (seats_.size() > 1) {
        value_window();
        std::ranges::sort(seats_, {},
                          [&](std::size_t seat) { return std::pair(-window_.values[seat], seat); });
    }
}

void Agent::take_window() {
    rank_window();
    for (const std::size_t seat : seats_) {
        Tasks& tasks = *seated_[seat];
        while (!tasks.empty() && !(is_backfilling_ && passes_by(tasks)) && take(tasks)) {
        }
    }
    seated_.clear();
}

void Agent::choose_all(Line tier, const Coach& coach) {
    seated_.clear();
    while (wants_order() || anything_can_start()) {
        fill_window(tier, is_backfilling_);
        if (seated_.empty()) {
            return;
        }
        if (taken_.size() >= most_single_choices) {
            take_window();
            continue;
        }
        std::size_t chosen = 0;
        if (seated_.size() > 1) {
            value_window();
            chosen = std::ranges::max_element(window_.values) - window_.values.begin();
            chosen = coach && anything_can_start() ? coach(window_, chosen) : chosen;
        }
        if (!take(*seated_[chosen])) {
            seated_.erase(seated_.begin() + static_cast<std::ptrdiff_t>(chosen));
        }
    }
}

void Agent::leave_waiting(Tasks& tasks) {
    backfiller_.pass_over(tasks.first, tasks.end);
    while (!tasks.empty()) {
        decision_->order.push_back(tasks.first++);
    }
}

// Window after window, each sorted by its values. Past the depth, the line's own order will do.
void Agent::order_the_rest(Line tier) {
    while (!tier.empty() && wants_order()) {
        seated_.clear();
        fill_window(tier, false);
        rank_window();
        for (const std::size_t seat : seats_) {
            leave_waiting(*seated_[seat]);
        }
    }
    for (Tasks& tasks : tier) {
        leave_waiting(tasks);
    }
}

void Agent::decide(const Snapshot& snapshot, const Knowledge& knowledge, Decision& decision,
                   std::span<const JobId> first, const Coach& coach) {
    snapshot_ = &snapshot;
    knowledge_ = &knowledge;
    decision_ = &decision;
    backfiller_.begin(snapshot, decision);
    senses_.look(snapshot, knowledge);
    taken_.clear();
    line_up();
    for (auto next = line_.begin(); next != line_.end();) {
        const auto is_below = [&](const Tasks& tasks) { return tasks.job->tier < next->job->tier; };
        const Line tier(next, std::find_if(next, line_.end(), is_below));
        next += std::ssize(tier);
        if (wants_order() || anything_can_start()) {
            enter(tier);
            for (const JobId id : first) {
                const auto tasks =
                    std::ranges::find(tier, id, [](const Tasks& one) { return one.job->id; });
                if (tasks != tier.end() && !tasks->empty()) {
                    take(*tasks);
                }
            }
            choose_all(tier, coach);
        }
        order_the_rest(tier);
    }
}

} // namespace fathom::select::mrsch
