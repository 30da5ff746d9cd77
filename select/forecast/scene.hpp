// All that a forecast starts from: a copy of the cluster at one moment.
#pragma once

#include "select/experience/experience.hpp"
#include "select/live/view.hpp"
#include "select/site/site.hpp"

#include <deque>
#include <map>

namespace fathom::forecast {

// Which jobs may be moved to a partition.
struct Entrance {
    bool is_open = false; // up, in sight, and with no condition but those below
    Seconds max_time = select::no_limit;
    std::uint32_t min_nodes = 0;
    std::uint32_t max_nodes = UINT32_MAX;
    std::uint64_t max_memory = 0;                    // in Slurm's own form; 0: any
    std::optional<std::vector<std::uint32_t>> users; // ascending; none: all
    std::vector<std::string> allowed_accounts;       // empty: all but the denied, as for QOS
    std::vector<std::string> denied_accounts;
    std::vector<std::string> allowed_qos;
    std::vector<std::string> denied_qos;

    double standing = 0; // what the partition adds to a priority
};

// What the site has configured, beyond what a view tells.
struct Rules {
    // Without resources and nodes. Amounts are of the view's kinds, and partitions are the view's.
    // Priorities have only the weights of age, size and fair share: a job's standing has the rest.
    select::Site site;

    // Positions in the site's lists, by the ids in live::Terms.
    using Positions = std::unordered_map<std::uint32_t, std::uint32_t>;
    Positions associations;
    Positions qos;
    Positions reservations;

    std::vector<Entrance> entrances;       // of each partition
    std::vector<bool> is_down;             // of each node
    std::vector<bool> is_maintenance;      // of each reservation
    std::map<std::uint32_t, Seconds> gaps; // between the occurrences of those that recur
    bool hides_reservations = false;       // PrivateData=reservations
};

// The requests of the jobs that ended last. With those that are left, they tell what arrives.
class EndedJobs {
public:
    struct Job {
        live::JobView view;
        std::vector<live::Use> request;
    };

    void observe(const live::View& view);

    [[nodiscard]] const std::deque<Job>& jobs() const { return jobs_; }

    // No job that came later is missing.
    [[nodiscard]] Timestamp complete_since() const { return since_.value_or(Timestamp::max()); }

private:
    std::deque<Job> jobs_;
    std::optional<Timestamp> since_;
};

using Constraint = std::shared_ptr<const std::vector<live::NodeIndex>>;

struct Scene {
    Timestamp now;
    live::Machine machine;
    live::JobTable running;
    live::JobTable pending; // the first in the order that is in force, first
    EndedJobs ended;

    std::shared_ptr<const Rules> rules;
    std::vector<Constraint> constraints; // the nodes that meet each of live::Terms::constraint
    select::Experience experience{std::nullopt};
};

} // namespace fathom::forecast
