// One pass of the MRSch agent: it takes the best job of a window until one does not fit, reserves
// for that one, and backfills.
#pragma once

#include "select/backfiller.hpp"
#include "select/mrsch/network.hpp"
#include "select/mrsch/senses.hpp"

namespace fathom::select::mrsch {

// One choice, as the agent sees it.
struct Window {
    std::vector<QueueIndex> jobs;
    std::vector<JobState> states;
    std::vector<float> values;
    Situation situation;
};

// Lets training watch a choice and change it: returns a position in the window.
using Coach = std::function<std::size_t(const Window&, std::size_t best)>;

class Agent {
public:
    static constexpr std::size_t window_size = 48;

    explicit Agent(const Network& network) : network_(network) {}

    // Jobs in `first` are started or reserved for before the agent chooses any.
    void decide(const Snapshot& snapshot, const Knowledge& knowledge, Decision& decision,
                std::span<const QueueIndex> first = {}, const Coach& coach = {});

    // Valid during a choice.
    [[nodiscard]] const Scale& scale() const { return senses_.scale(); }

private:
    using Length = std::pair<double, std::size_t>; // and a place in the line

    void bring_shortest_forward(std::span<QueueIndex> jobs);
    void line_up();
    void take(QueueIndex index);
    bool anything_can_start();
    bool passes_by(QueueIndex index);
    void fill_window(std::size_t& cursor, bool backfilling);
    void value_window();
    void choose_all(const Coach& coach);
    void order_the_rest();
    [[nodiscard]] std::int32_t tier_of(QueueIndex index) const {
        return snapshot_->pending[index]->tier;
    }
    [[nodiscard]] bool wants_order() const { return snapshot_->order_depth > 0; }
    [[nodiscard]] bool is_overdue(QueueIndex index) const;

    const Network& network_;
    const Snapshot* snapshot_ = nullptr;
    const Knowledge* knowledge_ = nullptr;
    Decision* decision_ = nullptr;
    Backfiller backfiller_;
    Senses senses_;
    Window window_;
    std::vector<QueueIndex> line_; // by tier, the overdue first, and else in the queue's order
    std::vector<Length> lengths_;
    std::vector<bool> taken_;
    QueueIndex first_startable_ = 0;
};

} // namespace fathom::select::mrsch
