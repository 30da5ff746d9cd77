// A process's stay on its board.
#include "gres/layer/session.hpp"

namespace fathom::vfpga {
namespace {

// After this long without a broker an image is loaded unasked. The runtime's own "board busy" is
// then what protects the other tenants.
constexpr Seconds broker_patience{10};

Gate::Kind gate_kind(const Ticket& ticket) {
    if (ticket.whole_board() || ticket.own_board().mode == BoardMode::turns) {
        return Gate::Kind::open;
    }
    return ticket.own_board().mode == BoardMode::regions ? Gate::Kind::regions : Gate::Kind::shared;
}

} // namespace

Session::Session(const Ticket& ticket, void (*open_latch)(void*))
    : ticket_(ticket), open_latch_(open_latch),
      accounts_(ticket.page, ticket.slots, ticket.own_board().slots()),
      link_(ticket.socket, {[this](bool answers) { on_broker(answers); },
                            [this](const Message& message) { on_message(message); },
                            [this] {
                                with_gate([this](Gate& gate, Instant now) {
                                    wakes_at_ = wakes_at_ <= now ? Instant::max() : wakes_at_;
                                    gate.keep_accounts(now);
                                });
                            }}),
      gate_(gate_kind(ticket), accounts_), regions_(ticket.slots) {
    if (!link_.start()) {
        on_broker(false);
    }
}

void Session::follow_orders(std::unique_lock<std::mutex>& lock, Instant now) {
    const GateOrders orders = gate_.advance(now);
    for (const Message& message : orders.messages) {
        link_.send(message);
    }
    // Waking too early does no harm, and spares a system call for most kernels.
    if (orders.next_look < wakes_at_) {
        wakes_at_ = orders.next_look;
        link_.wake_at(wakes_at_);
    }
    if (held_image_ && claims_ == 0 && gate_.is_empty()) {
        held_image_.reset();
        link_.send({.say = Say::unclaim});
        claim_changed_.notify_all();
    }
    // The runtime may call back from within.
    lock.unlock();
    for (void* latch : orders.latches) {
        open_latch_(latch);
    }
}

void Session::on_broker(bool answers) {
    const std::scoped_lock lock(mutex_);
    regions_ = ticket_.slots;
    broker_answers_ = answers;
    if (!answers) {
        gate_.lose_broker();
        broker_lost_ = broker_lost_.value_or(Clock::now());
        claim_changed_.notify_all();
        return;
    }
    gate_.meet_broker(Clock::now());
    broker_lost_.reset();
    // The broker may remember a claim that was given up while it was away.
    link_.send(held_image_ ? claim_message(*held_image_, true) : Message{.say = Say::unclaim});
    if (wanted_image_) {
        link_.send(claim_message(*wanted_image_, false));
    }
}

void Session::on_message(const Message& message) {
    const std::scoped_lock lock(mutex_);
    if (message.say == Say::turn) {
        gate_.hear_turn(message.turn, message.serial, Clock::now());
    } else if (message.say == Say::lend) {
        regions_ = message.slots;
    } else if (message.say == Say::claimed && wanted_image_) {
        held_image_ = std::exchange(wanted_image_, std::nullopt);
        reloads_ = message.flag != 0;
        claim_changed_.notify_all();
    }
}

std::optional<Session::Claimed> Session::claim(const std::string& image) {
    const std::scoped_lock claimant(one_claimant_);
    std::unique_lock lock(mutex_);
    const auto holds_another = [&] { return held_image_ && *held_image_ != image; };
    if (gate_kind(ticket_) == Gate::Kind::shared && holds_another() &&
        (claims_ > 0 ||
         !claim_changed_.wait_for(lock, broker_patience, std::not_fn(holds_another)))) {
        return std::nullopt;
    }
    ++claims_;
    if (held_image_ && (image.empty() || *held_image_ == image)) {
        return Claimed{};
    }
    return ask_broker(lock, image);
}

Session::Claimed Session::ask_broker(std::unique_lock<std::mutex>& lock, const std::string& image) {
    const Instant began = Clock::now();
    wanted_image_ = image;
    if (broker_answers_) {
        link_.send(claim_message(image, false));
    }
    const Duration patience = ticket_.whole_board() ? Duration::zero() : broker_patience;
    while (wanted_image_) {
        if (!broker_lost_) {
            claim_changed_.wait(lock);
        } else if (Clock::now() < *broker_lost_ + patience) {
            claim_changed_.wait_until(lock, *broker_lost_ + patience);
        } else {
            reloads_ = !image.empty();
            held_image_ = std::exchange(wanted_image_, std::nullopt);
        }
    }
    const Duration waited = Clock::now() - began;
    accounts_.add_waited(waited);
    return {reloads_, waited > std::chrono::milliseconds(10)};
}

void Session::unclaim() {
    with_gate([this](Gate&, Instant) { --claims_; });
}

void Session::keep_accounts() {
    const std::scoped_lock lock(mutex_);
    gate_.keep_accounts(Clock::now());
}

void Session::disown() {
    link_.disown();
    accounts_.disown();
}

} // namespace fathom::vfpga
