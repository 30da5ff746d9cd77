// A process's stay on its board: the gate, its claim to an image and the link to the broker, under
// one lock. Any thread may call, the runtime's callbacks too.
#pragma once

#include "gres/layer/broker_link.hpp"
#include "gres/layer/gate.hpp"
#include "gres/ticket.hpp"

#include <condition_variable>
#include <mutex>
#include <optional>

namespace fathom::vfpga {

class Session {
public:
    // Like its link, a session is never destroyed.
    Session(const Ticket& ticket, void (*open_latch)(void*));

    // Runs change(gate, now), then does what the gate orders.
    template <typename Change>
    void with_gate(Change change) {
        std::unique_lock lock(mutex_);
        const Instant now = Clock::now();
        change(gate_, now);
        follow_orders(lock, now);
    }

    struct Claimed {
        bool reloads = false;
        bool has_waited = false;
    };

    // Waits until the board may hold this image (any, if it is empty). None if this process itself
    // is using another on a board that it shares.
    std::optional<Claimed> claim(const std::string& image);
    // The board is let go when the last claim is gone and the kernels have ended.
    void unclaim();

    // The regions that a kernel should run on now. Call it within with_gate.
    [[nodiscard]] Slots regions() const { return regions_; }

    Accounts& accounts() { return accounts_; }
    void keep_accounts();
    void disown();

private:
    void follow_orders(std::unique_lock<std::mutex>& lock, Instant now);
    void on_broker(bool answers);
    void on_message(const Message& message);
    Claimed ask_broker(std::unique_lock<std::mutex>& lock, const std::string& image);

    const Ticket& ticket_;
    void (*open_latch_)(void*);
    Accounts accounts_;
    BrokerLink link_;

    std::mutex mutex_;
    Gate gate_;
    Instant wakes_at_ = Instant::max();
    Slots regions_;
    bool broker_answers_ = false;
    std::optional<Instant> broker_lost_; // neither holds before the first attempt has ended

    std::mutex one_claimant_;
    std::condition_variable claim_changed_;
    unsigned claims_ = 0;
    std::optional<std::string> held_image_;
    std::optional<std::string> wanted_image_;
    bool reloads_ = false;
};

} // namespace fathom::vfpga
