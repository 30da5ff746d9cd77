// sched/backfill: plans each waiting job in turn, and starts those that delay none before them.
#pragma once

#include "select/simulation/node_plan.hpp"
#include "select/timeline.hpp"

#include <unordered_map>

namespace fathom::simulation {

class Backfill {
public:
    Backfill(Controller& controller, const select::SchedulerSettings& settings)
        : controller_(controller), settings_(settings),
          margin_(settings.bf_interval > Seconds(0) ? 1 : 0), nodes_(controller, margin_) {}

    // Returns how many jobs it started.
    std::size_t run();

private:
    void line_up();
    [[nodiscard]] bool may_book(const Job& job) const;
    bool could_start(const Job& job);
    void trim_line(std::size_t done);
    bool try_start(Job& job);
    void book(const Job& job);
    select::Timeline& pools();

    Controller& controller_;
    const select::SchedulerSettings& settings_;
    // To Slurm, a job that would end just as a booking begins is in its way. To EASY it is not.
    Seconds margin_;
    NodePlan nodes_;
    select::Releases releases_;
    select::Timeline pools_;
    bool has_pools_ = false;

    std::vector<Job*> line_; // the jobs that the depths let it come to
    std::unordered_map<std::uint64_t, std::size_t> counts_;
    std::vector<std::size_t> booked_in_; // each partition
    NodeSet usable_;
    Parts parts_;
    Parts room_of_last_; // where the last of the line could start, if that is known

    // Bookings only grow, so a job cannot start before the last one if it is just like it.
    const Job* last_ = nullptr;
    std::optional<Seconds> last_start_;
};

} // namespace fathom::simulation
