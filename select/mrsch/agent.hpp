// One pass of the MRSch agent. In each tier, from the highest down, it takes the best job of a
// window until one does not fit, reserves for that one, and backfills.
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

// Lets training watch and change each choice that bears on what starts now. Returns a position in
// the window.
using Coach = std::function<std::size_t(const Window&, std::size_t best)>;

class Agent {
public:
    static constexpr std::size_t window_size = 48;

    explicit Agent(const Network& network) : network_(network) {}

    // Each job in `first` is started or reserved for before the agent chooses any of its tier.
    void decide(const Snapshot& snapshot, const Knowledge& knowledge, Decision& decision,
                std::span<const JobId> first = {}, const Coach& coach = {});

    // Valid during a choice.
    [[nodiscard]] const Scale& scale() const { return senses_.scale(); }
    [[nodiscard]] std::span<const JobId> taken() const { return taken_; }

private:
    // A job, or the tasks of an array that are not in the order yet. They share one seat in the
    // window.
    struct Tasks {
        const Job* job = nullptr;
        QueueIndex first = 0;
        QueueIndex end = 0;

        [[nodiscard]] bool empty() const { return first == end; }
    };

    using Line = std::span<Tasks>;
    using Length = std::pair<double, std::size_t>; // and a place in the line

    void line_up();
    void bring_shortest_forward(Line jobs);
    void enter(Line tier);
    bool take(Tasks& tasks);
    bool anything_can_start();
    bool passes_by(Tasks& tasks);
    void fill_window(Line& unseen, bool backfilling);
    void value_window();
    void rank_window();
    void take_window();
    void choose_all(Line tier, const Coach& coach);
    void leave_waiting(Tasks& tasks);
    void order_the_rest(Line tier);
    [[nodiscard]] bool wants_order() const {
        return decision_->order.size() - decision_->starts.size() < snapshot_->order_depth;
    }
    [[nodiscard]] bool is_overdue(const Tasks& tasks) const {
        return snapshot_->now - tasks.job->eligible >= knowledge_->max_wait;
    }

    const Network& network_;
    const Snapshot* snapshot_ = nullptr;
    const Knowledge* knowledge_ = nullptr;
    Decision* decision_ = nullptr;
    Backfiller backfiller_;
    Senses senses_;
    Window window_;
    std::vector<Tasks*> seated_; // in the window
    std::vector<Tasks> line_;    // by tier, the overdue first, and else in the queue's order
    Line startable_;             // no job of the line before these can start
    std::vector<Length> lengths_;
    std::vector<std::size_t> seats_; // the best first
    std::vector<JobId> taken_;
    bool is_backfilling_ = false; // in this tier
};

} // namespace fathom::select::mrsch
