// Turns a snapshot into the network's inputs.
#pragma once

#include "select/experience/forecast.hpp"
#include "select/mrsch/observation.hpp"
#include "select/policy.hpp"

#include <functional>

namespace fathom::select::mrsch {

// What the agent knows from history.
struct Knowledge {
    std::function<const Forecast&(const Job&)> forecast;
    RealSeconds max_wait{};
};

// The units in which one pass measures.
struct Scale {
    RealSeconds typical_limit{};
    float queue = 1;               // chance moves a long queue more than a short one
    std::vector<std::size_t> slot; // of each resource
    std::vector<float> slot_share; // what one unit of each resource adds to its slot
    Measurement goal{};
};

class Senses {
public:
    // Begins a pass.
    void look(const Snapshot& snapshot, const Knowledge& knowledge);

    // A handicap counts by how far it is from this one.
    void compare_handicaps_with(float usual) { usual_handicap_ = usual; }

    // Tells of a job that this pass starts.
    void start(const Job& job);

    [[nodiscard]] JobState job(QueueIndex index, bool can_start) const;
    [[nodiscard]] Situation situation(std::span<const JobState> window, bool backfilling) const;
    [[nodiscard]] const Scale& scale() const { return scale_; }

private:
    // The times at which the agent knows what will be free, in typical limits.
    static constexpr std::array horizons{0.0F, 0.03125F, 0.0625F, 0.125F, 0.25F, 0.5F, 1.0F, 2.0F};

    void choose_slots();
    void sum_up_queue();
    void foresee_free();
    void sense_size(const Job& job, JobState& state) const;
    void sense_times(const Job& job, JobState& state) const;
    void count_waiting(const Job& job, float sign);
    [[nodiscard]] float in_limits(RealSeconds time) const;
    [[nodiscard]] float size_of(const Job& job) const;
    [[nodiscard]] float age_of(const Job& job) const;

    const Snapshot* snapshot_ = nullptr;
    const Knowledge* knowledge_ = nullptr;
    Scale scale_;
    std::vector<float> unit_share_; // 1 over each resource's capacity
    std::vector<double> weights_;   // the dynamic goal
    std::vector<ResourceId> by_weight_;
    std::array<Amounts, horizons.size()> free_; // by the limits of the running jobs
    Burden waiting_{};
    float backlog_ = 0;
    float oldest_ = 0;
    float usual_handicap_ = 0;
};

} // namespace fathom::select::mrsch
