// Decides when a process's kernels may start, and what to tell the broker. It knows nothing of
// OpenCL, threads or sockets.
//
// While the process has the turn, kernels go straight to the runtime, up to a short horizon of
// estimated work. Others wait behind a latch, in batches of that size, so that a deep queue costs
// one latch for many kernels and can still be stopped soon.
#pragma once

#include "gres/layer/accounts.hpp"
#include "gres/protocol.hpp"

#include <array>
#include <deque>
#include <memory>
#include <vector>

namespace fathom::vfpga {

// Kernels behind one latch.
struct Batch {
    enum class State { closed, admitted, abandoned };

    void* latch = nullptr;
    State state = State::closed;
    unsigned kernels = 0;
    Duration cost{};
    unsigned stall = 0; // the number of the stall that admitted it, if one did
};

// One command queue.
struct Lane {
    bool in_order = true;
    unsigned width = 1; // kernels that the device can run at once
    unsigned running = 0;
    Duration running_cost{};
    unsigned closed_batches = 0;
    std::shared_ptr<Batch> last_batch;
    std::deque<std::shared_ptr<Batch>> ready;
};

// One kernel, from its enqueue to its end.
struct Run {
    std::shared_ptr<Lane> lane;
    std::uint64_t kind = 0; // runs of one kind are expected to take equally long
    bool has_wait_list = false;
    double lent_part = 0; // of the regions that it runs on

    // Set by Gate::place.
    std::shared_ptr<Batch> batch;
    bool needs_latch = false;  // it is the first of its batch
    bool needs_marker = false; // to learn when it is ready; otherwise it is ready at once
    Duration cost{};
};

struct GateOrders {
    std::vector<void*> latches; // to open
    std::vector<Message> messages;
    Instant next_look = Instant::max();
};

class Gate {
public:
    enum class Kind {
        open,    // only keeps accounts
        regions, // also tells the broker whether it is busy
        shared,
    };

    Gate(Kind kind, Accounts& accounts) : kind_(kind), accounts_(accounts) {}

    // `may_block`: the kernel may be waiting for something that only the program will do.
    void place(Run& run, bool may_block, Instant now);
    // All that the batch's first kernel waits for is done, but for the latch.
    void ready(const std::shared_ptr<Lane>& lane, const std::shared_ptr<Batch>& batch, Instant now);
    // Or it has failed, and the batch will never take the board.
    void abandon(Lane& lane, Batch& batch);
    // `has_run` is false if the runtime refused it.
    void finish(const Run& run, bool has_run, Instant now);

    void hear_turn(Turn turn, std::uint32_t serial, Instant now);
    void meet_broker(Instant now);
    void lose_broker();

    // Call it after each of the above, and at next_look.
    GateOrders advance(Instant now);

    // Brings the page up to date in the middle of a long kernel or wait.
    void keep_accounts(Instant now);

    [[nodiscard]] bool is_empty() const { return running_ == 0 && closed_batches_ == 0; }

    // Whether a kernel that is enqueued now would start within the horizon of a lone tenant.
    [[nodiscard]] static bool is_short(const Lane& lane);

private:
    struct Estimate {
        std::uint64_t kind = 0;
        Duration cost{};
    };

    [[nodiscard]] Duration horizon() const;
    [[nodiscard]] bool has_room(const Lane& lane, Duration cost) const;
    [[nodiscard]] Instant stalls_at() const;
    [[nodiscard]] Instant gives_back_at() const;
    void end_pause(Instant now);
    void start(Lane& lane, unsigned kernels, Duration cost, Instant now);
    void admit_first(Lane& lane, unsigned stall, Instant now, GateOrders& orders);
    void admit_ready(Instant now, GateOrders& orders);
    void talk_of_turns(Instant now, GateOrders& orders);
    void talk_of_regions(Instant now, GateOrders& orders);

    Kind kind_;
    Accounts& accounts_;
    std::array<Estimate, 256> estimates_{};

    unsigned running_ = 0;
    unsigned closed_batches_ = 0;
    std::vector<std::shared_ptr<Lane>> ready_lanes_;
    Duration longest_running_{};
    Duration last_cost_{};
    unsigned stalls_ = 0;
    Instant last_end_;      // of a kernel, or the start of the first after a pause
    Instant last_progress_; // that, or a stall's admission
    Instant accounted_until_;
    std::uint8_t short_pauses_ = 0xff; // a bit for each of the last eight

    Turn turn_ = Turn::none;
    std::uint32_t serial_ = 0;
    std::uint32_t given_back_ = 0;
    bool has_asked_ = false;
    Instant taken_back_;
    Instant overtime_told_;
    bool has_endless_kernel_ = false; // one has outlasted longest_overtime, and still runs
};

} // namespace fathom::vfpga
