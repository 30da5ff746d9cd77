#include "select/mrsch/agent.hpp"

#include <algorithm>
#include <numeric>

namespace fathom::select::mrsch {

bool Agent::is_overdue(QueueIndex index) const {
    return snapshot_->now - snapshot_->pending[index]->eligible >= knowledge_->max_wait;
}

// The front of a long queue can fill the window for days, and hide every short job behind it. So
// half of the window goes to the shortest of these.
void Agent::bring_shortest_forward(std::span<QueueIndex> jobs) {
    lengths_.clear();
    for (std::size_t place = 0; place < jobs.size(); ++place) {
        const Job& job = *snapshot_->pending[jobs[place]];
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

void Agent::line_up() {
    line_.resize(snapshot_->pending.size());
    std::iota(line_.begin(), line_.end(), 0);
    const auto place = [&](QueueIndex index) {
        const Job& job = *snapshot_->pending[index];
        return std::pair(-std::int64_t{job.tier},
                         is_overdue(index) ? job.eligible : Timestamp::max());
    };
    if (!std::ranges::is_sorted(line_, {}, place)) {
        std::ranges::stable_sort(line_, {}, place);
    }
    for (auto first = line_.begin(); first != line_.end();) {
        const auto last = std::ranges::upper_bound(first, line_.end(), place(*first), {}, place);
        if (last - first > std::ptrdiff_t{window_size} && !is_overdue(*first)) {
            bring_shortest_forward({first + window_size / 2, last});
        }
        first = last;
    }
}

void Agent::take(QueueIndex index) {
    if (backfiller_.try_start(index)) {
        senses_.start(*snapshot_->pending[index]);
    } else if (!backfiller_.reserve(index)) {
        return;
    }
    taken_[index] = true;
    decision_->order.push_back(index);
}

// A job that cannot start stays so for the rest of the pass, so each is asked about once.
bool Agent::anything_can_start() {
    while (first_startable_ < taken_.size() &&
           (taken_[first_startable_] || !backfiller_.can_start(first_startable_))) {
        ++first_startable_;
    }
    return first_startable_ < taken_.size();
}

// Backfilling passes a blocked job by. If that is overdue or outranks others, it gets a reservation
// too, provided that it needs none of the resources that are reserved already.
bool Agent::passes_by(QueueIndex index) {
    if (backfiller_.can_start(index)) {
        return false;
    }
    if (is_overdue(index) || tier_of(index) > tier_of(line_.back())) {
        take(index);
    }
    return true;
}

// Tops the window up from the line. It never mixes tiers, and an overdue job has it to itself.
void Agent::fill_window(std::size_t& cursor, bool backfilling) {
    const auto left_out = [&](QueueIndex index) {
        return taken_[index] || (backfilling && passes_by(index));
    };
    std::vector<QueueIndex>& jobs = window_.jobs;
    std::erase_if(jobs, left_out);
    for (; cursor < line_.size() && jobs.size() < window_size; ++cursor) {
        const QueueIndex index = line_[cursor];
        if (!jobs.empty() && (is_overdue(jobs[0]) || tier_of(jobs[0]) != tier_of(index))) {
            break;
        }
        if (!left_out(index)) {
            jobs.push_back(index);
        }
    }
}

void Agent::value_window() {
    window_.states.clear();
    for (const QueueIndex index : window_.jobs) {
        window_.states.push_back(senses_.job(index, backfiller_.can_start(index)));
    }
    window_.situation = senses_.situation(window_.states, backfiller_.has_reservation());
    network_.value(window_.situation, window_.states, window_.values);
}

void Agent::choose_all(const Coach& coach) {
    std::size_t cursor = 0;
    window_.jobs.clear();
    while (wants_order() || anything_can_start()) {
        fill_window(cursor, backfiller_.has_reservation());
        if (window_.jobs.empty()) {
            return;
        }
        std::size_t chosen = 0;
        if (window_.jobs.size() > 1) {
            value_window();
            chosen = std::ranges::max_element(window_.values) - window_.values.begin();
            chosen = coach ? coach(window_, chosen) : chosen;
        }
        take(window_.jobs[chosen]);
        window_.jobs.erase(window_.jobs.begin() + static_cast<std::ptrdiff_t>(chosen));
    }
}

// Window after window, each sorted by its values.
void Agent::order_the_rest() {
    std::vector<std::size_t> places;
    for (std::size_t cursor = 0; cursor < line_.size();) {
        window_.jobs.clear();
        fill_window(cursor, false);
        places.resize(window_.jobs.size());
        std::iota(places.begin(), places.end(), 0);
        if (places.size() > 1) {
            value_window();
            std::ranges::stable_sort(places, std::greater<>(),
                                     [&](std::size_t place) { return window_.values[place]; });
        }
        for (const std::size_t place : places) {
            decision_->order.push_back(window_.jobs[place]);
        }
    }
    // A backfilled job of a low tier starts now, but does not outrank the tiers above it.
    std::ranges::stable_sort(decision_->order, std::greater<>(),
                             [&](QueueIndex index) { return tier_of(index); });
}

void Agent::decide(const Snapshot& snapshot, const Knowledge& knowledge, Decision& decision,
                   std::span<const QueueIndex> first, const Coach& coach) {
    snapshot_ = &snapshot;
    knowledge_ = &knowledge;
    decision_ = &decision;
    backfiller_.begin(snapshot, decision);
    taken_.assign(snapshot.pending.size(), false);
    first_startable_ = 0;
    if (!wants_order() && !anything_can_start()) {
        return;
    }
    senses_.look(snapshot, knowledge);
    line_up();
    for (const QueueIndex index : first) {
        take(index);
    }
    choose_all(coach);
    if (wants_order()) {
        order_the_rest();
    }
}

} // namespace fathom::select::mrsch
