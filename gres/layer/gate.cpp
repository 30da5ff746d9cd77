// Decides when a process's kernels may start, and what to tell the broker.
#include "gres/layer/gate.hpp"

#include <algorithm>

namespace fathom::vfpga {
namespace {

using namespace std::chrono_literals;

// Work that the runtime gets at once: what a newcomer, and what a neighbour, may have to wait for.
constexpr Duration lone_horizon = 20ms;
constexpr Duration shared_horizon = 1ms;
constexpr Duration unknown_cost = 1ms;
// The floor bounds the size of a batch, and so the harm of an estimate that is too low.
constexpr Duration least_cost = 50us;
// Kernels that a lone tenant may run at once on one queue; Intel's runtime reports a single unit.
constexpr unsigned lone_width = 16;
constexpr Duration least_patience = 2ms;
constexpr Duration regions_idle_after = 20ms;

// A program that waits for each kernel comes back within this pause. If the board went to another
// job at once, all such programs would get equal shares, whatever their slots.
Duration short_pause(Duration last_cost) {
    return std::clamp<Duration>(last_cost / 2, 500us, 2ms);
}

} // namespace

bool Gate::is_short(const Lane& lane) {
    return lane.running <= 2 || lane.running_cost <= lone_horizon;
}

Duration Gate::horizon() const {
    return turn_ == Turn::alone ? lone_horizon : shared_horizon;
}

bool Gate::has_room(const Lane& lane, Duration cost) const {
    const unsigned width = turn_ == Turn::alone ? std::max(lane.width, lone_width) : lane.width;
    return lane.running < (lane.in_order ? 1 : width) || lane.running_cost + cost <= horizon();
}

void Gate::place(Run& run, bool may_block, Instant now) {
    Lane& lane = *run.lane;
    const Estimate& estimate = estimates_.at(run.kind % estimates_.size());
    run.cost = estimate.kind == run.kind ? std::max(estimate.cost, least_cost) : unknown_cost;
    // A wait list may name a kernel that is behind a latch.
    const unsigned latches_ahead = run.has_wait_list ? closed_batches_ : lane.closed_batches;
    if (kind_ != Kind::shared ||
        (turn_ != Turn::none && !may_block && latches_ahead == 0 && has_room(lane, run.cost))) {
        end_pause(now);
        start(lane, 1, run.cost, now);
        return;
    }
    const Batch* last = lane.last_batch.get();
    run.needs_latch = !lane.in_order || may_block || (run.has_wait_list && turn_ != Turn::alone) ||
                      last == nullptr || last->state != Batch::State::closed ||
                      last->cost + run.cost > horizon();
    run.batch = run.needs_latch ? std::make_shared<Batch>() : lane.last_batch;
    if (run.needs_latch) {
        // On an out-of-order queue a marker without a list would wait for all that came before. And
        // behind transfers alone, a marker would only delay a light tenant's call for the turn.
        const bool follows_kernels = lane.running > 0 || lane.closed_batches > 0;
        run.needs_marker = run.has_wait_list || (lane.in_order && (may_block || follows_kernels));
        lane.last_batch = may_block ? nullptr : run.batch;
        ++lane.closed_batches;
        ++closed_batches_;
    }
    ++run.batch->kernels;
    run.batch->cost += run.cost;
}

void Gate::ready(const std::shared_ptr<Lane>& lane, const std::shared_ptr<Batch>& batch,
                 Instant now) {
    keep_accounts(now);
    end_pause(now);
    if (lane->ready.empty()) {
        ready_lanes_.push_back(lane);
    }
    lane->ready.push_back(batch);
}

void Gate::abandon(Lane& lane, Batch& batch) {
    batch.state = Batch::State::abandoned;
    --lane.closed_batches;
    --closed_batches_;
}

void Gate::end_pause(Instant now) {
    if (running_ == 0 && ready_lanes_.empty() && last_end_ != Instant()) {
        short_pauses_ = short_pauses_ << 1 | (now - last_end_ < short_pause(last_cost_) ? 1 : 0);
    }
}

void Gate::start(Lane& lane, unsigned kernels, Duration cost, Instant now) {
    if (running_ == 0) {
        keep_accounts(now);
        last_end_ = now;
        last_progress_ = now;
        longest_running_ = {};
    }
    running_ += kernels;
    lane.running += kernels;
    lane.running_cost += cost;
    longest_running_ = std::max<Duration>(longest_running_, cost / std::max(kernels, 1U));
}

void Gate::finish(const Run& run, bool has_run, Instant now) {
    if (run.batch && run.batch->state != Batch::State::admitted) {
        --run.batch->kernels;
        run.batch->cost -= run.cost;
        return;
    }
    keep_accounts(now);
    --running_;
    --run.lane->running;
    run.lane->running_cost -= run.cost;
    if (has_run) {
        // What a kernel spent stalled says nothing of its length.
        const Duration took = now - (stalls_ == 0 ? last_end_ : last_progress_);
        Estimate& estimate = estimates_.at(run.kind % estimates_.size());
        // It rises at once and falls slowly, since too low an estimate is the harmful one.
        const bool falls = estimate.kind == run.kind && took < estimate.cost;
        estimate = {run.kind, falls ? estimate.cost - (estimate.cost - took) / 4 : took};
        last_cost_ = took;
        if (run.lent_part > 0) {
            accounts_.add_borrowed(std::chrono::floor<Duration>(took * run.lent_part));
        }
    }
    last_end_ = now;
    last_progress_ = now;
    has_endless_kernel_ = has_endless_kernel_ && running_ > 0;
    // A kernel that outlasts those which its stall admitted is one that needs them, again and
    // again.
    if (running_ == 0 || (run.batch && run.batch->stall == stalls_)) {
        stalls_ = 0;
    }
}

void Gate::keep_accounts(Instant now) {
    if (running_ > 0) {
        accounts_.add_busy(accounted_until_, now, kind_ != Kind::regions);
    } else if (!ready_lanes_.empty()) {
        accounts_.add_waited(now - accounted_until_);
    }
    accounted_until_ = now;
}

void Gate::hear_turn(Turn turn, std::uint32_t serial, Instant now) {
    // News of a turn that has been given back crossed it on the way.
    if (serial != given_back_) {
        turn_ = turn;
        serial_ = serial;
        has_asked_ = false;
        taken_back_ = now;
        overtime_told_ = now;
    }
}

void Gate::meet_broker(Instant now) {
    lose_broker();
    turn_ = Turn::none;
    overtime_told_ = now;
}

// Without a broker jobs run unfenced, which is better than not at all.
void Gate::lose_broker() {
    turn_ = Turn::alone;
    serial_ = 0;
    given_back_ = 0;
    has_asked_ = false;
}

void Gate::admit_first(Lane& lane, unsigned stall, Instant now, GateOrders& orders) {
    Batch& batch = *lane.ready.front();
    batch.state = Batch::State::admitted;
    batch.stall = stall;
    --lane.closed_batches;
    --closed_batches_;
    start(lane, batch.kernels, batch.cost, now);
    orders.latches.push_back(batch.latch);
    lane.ready.pop_front();
}

// Kernels joined by channels wait for each other. So when running kernels make no progress, those
// that are ready are let in, turn or no turn. The patience doubles, so that kernels which are
// merely long let in only a few.
Instant Gate::stalls_at() const {
    if (running_ == 0 || ready_lanes_.empty()) {
        return Instant::max();
    }
    return last_progress_ +
           std::max(least_patience, 2 * longest_running_) * (1 << std::min(stalls_, 16U));
}

void Gate::admit_ready(Instant now, GateOrders& orders) {
    const bool stalled = now >= stalls_at();
    if (stalled) {
        ++stalls_;
        last_progress_ = now;
    }
    for (const auto& lane : ready_lanes_) {
        if (stalled) {
            admit_first(*lane, stalls_, now, orders);
        }
        while (turn_ != Turn::none && !lane->ready.empty() &&
               (lane->in_order || has_room(*lane, lane->ready.front()->cost))) {
            admit_first(*lane, 0, now, orders);
        }
    }
    std::erase_if(ready_lanes_, [](const auto& lane) { return lane->ready.empty(); });
    orders.next_look = stalls_at();
}

Instant Gate::gives_back_at() const {
    if (turn_ == Turn::none) {
        return running_ == 0 || has_endless_kernel_ ? Instant() : taken_back_ + longest_overtime;
    }
    if (turn_ != Turn::contested || running_ > 0) {
        return Instant::max();
    }
    const bool comes_back = std::popcount(short_pauses_) >= 4 || closed_batches_ > 0;
    return comes_back ? last_end_ + short_pause(last_cost_) : Instant();
}

void Gate::talk_of_turns(Instant now, GateOrders& orders) {
    if (serial_ != 0 && now >= gives_back_at()) {
        has_endless_kernel_ = running_ > 0;
        has_asked_ = !ready_lanes_.empty();
        orders.messages.push_back({.say = Say::give_back, .flag = has_asked_, .serial = serial_});
        given_back_ = std::exchange(serial_, 0);
        turn_ = Turn::none;
    }
    if (serial_ != 0) {
        orders.next_look = std::min(orders.next_look, gives_back_at());
    } else if (turn_ == Turn::none && !ready_lanes_.empty() && !std::exchange(has_asked_, true)) {
        orders.messages.push_back({.say = Say::want});
    }
    if (turn_ == Turn::none && running_ > 0) {
        if (now >= overtime_told_ + overtime_period) {
            orders.messages.push_back({.say = Say::overtime});
            overtime_told_ = now;
        }
        orders.next_look = std::min(orders.next_look, overtime_told_ + overtime_period);
    }
}

void Gate::talk_of_regions(Instant now, GateOrders& orders) {
    const Instant idle_at = running_ > 0 ? Instant::max() : last_end_ + regions_idle_after;
    const bool busy = now < idle_at;
    if (std::exchange(has_asked_, busy) != busy) {
        orders.messages.push_back({.say = busy ? Say::want : Say::give_back});
    }
    orders.next_look = busy ? idle_at : Instant::max();
}

GateOrders Gate::advance(Instant now) {
    GateOrders orders;
    if (kind_ == Kind::shared) {
        admit_ready(now, orders);
        talk_of_turns(now, orders);
    } else if (kind_ == Kind::regions) {
        talk_of_regions(now, orders);
    }
    return orders;
}

} // namespace fathom::vfpga
