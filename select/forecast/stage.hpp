// Plays a scene's possible futures on the simulated Slurm.
#pragma once

#include "select/forecast/casting.hpp"

#include <chrono>

namespace fathom::forecast {

// What the calling thread has used, which is what bounds a forecast.
using CpuTime = std::chrono::nanoseconds;
CpuTime cpu_time();

// A pending job whose start can be told. For an array, its next task.
struct Role {
    const live::JobView* view = nullptr;
    select::PastJob job;
    std::optional<select::JobId> place;  // in the workload; none: too far back to be played
    std::uint32_t tasks = 0;             // from there on
    bool fits = true;                    // the empty machine, within its limits
    std::vector<std::uint32_t> barriers; // the reservations that it cannot run beside
};

// A job with another request.
struct Variant {
    std::size_t role = 0;
    select::PastJob job;
    double stretch = 1; // of its runtime
    double more_standing = 0;
};

// Timestamp::max(): it did not start.
using Starts = std::vector<Timestamp>;

class Stage {
public:
    // With no policy, stock's order holds. The `guests` are played however far back they are.
    Stage(const Scene& scene, select::LearningPolicy* policy,
          std::span<const std::uint32_t> guests = {});
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;

    [[nodiscard]] const Scene& scene() const { return scene_; }
    [[nodiscard]] const select::Workload& workload() const { return workload_; }
    [[nodiscard]] const std::vector<Role>& roles() const { return roles_; }

    // The start of each role. Each number stands for other runtimes and arrivals. Once `budget` is
    // spent, the jobs that are left start in turn, as fast as their partitions can work them off.
    Starts play(std::uint32_t future, CpuTime budget);

    // The start of each variant, up to `end`, in the same future but for them.
    Starts play(std::uint32_t future, CpuTime budget, std::span<const Variant> variants,
                Timestamp end);

private:
    // What a job of the workload has beyond its request.
    struct Actor {
        select::PastJob job;
        const live::JobView* view = nullptr;
        std::uint32_t task = 0;
        simulation::Parts parts;
        std::size_t role = SIZE_MAX; // if it is pending
    };

    void cast_running(std::vector<Actor>& actors);
    void cast_pending(std::vector<Actor>& actors, std::span<const std::uint32_t> guests);
    void cast_arrivals();
    void check_fits();
    [[nodiscard]] Seconds runtime_of(const Actor& actor, std::uint32_t future) const;
    [[nodiscard]] Timestamp past_barriers(const Role& role, Timestamp start) const;
    void draw(std::uint32_t future);
    // Until the `awaited` jobs have started. Sets `end` to how far it came.
    simulation::Schedule run(std::vector<select::JobId> awaited, CpuTime budget, Timestamp& end);

    const Scene& scene_;
    select::LearningPolicy* policy_;
    select::Workload workload_;
    Casting casting_{scene_, workload_};
    simulation::Outset outset_;
    std::vector<Role> roles_;
    std::vector<Actor> present_;  // running, and then pending
    std::vector<Actor> arrivals_; // those of the last period_, by their time
    Seconds period_{};
};

} // namespace fathom::forecast
