// The one interface through which the planner asks who starts next.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"
#include "select/job.hpp"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fathom::select {

using QueueIndex = std::uint32_t; // a position in Snapshot::pending

// The queue and the machine at one moment. A policy keeps no pointer into it.
struct Snapshot {
    Timestamp now;
    std::span<const Resource> resources; // may differ from one pass to the next
    std::span<const Amount> free;
    std::span<const Job* const> pending; // eligible, in stock order; an array's may repeat
    std::span<const RunningJob> running; // by deadline, the earliest first; some may be overdue
    double share_weight = 0;             // how much the site goes by fair share, from 0 to 1
    std::size_t order_depth = SIZE_MAX;  // Decision::order may end after this many that wait
};

struct Reservation {
    QueueIndex job = 0;
    Timestamp start;
};

struct Decision {
    std::vector<QueueIndex> starts;        // they fit together, now, in this order
    std::vector<Reservation> reservations; // blocked jobs that no later start may delay
    std::vector<QueueIndex> order;         // every pending job, the most deserving first

    void clear() {
        starts.clear();
        reservations.clear();
        order.clear();
    }
};

// Used by one thread at a time.
class Policy {
public:
    virtual ~Policy() = default;

    // Fills a cleared decision. The caller need not follow it: the next snapshot tells what
    // really started.
    virtual void decide(const Snapshot& snapshot, Decision& decision) = 0;

    // Tells of a job that ran and has ended, in order of ending.
    virtual void learn(const Job& /*job*/, Timestamp /*start*/, Timestamp /*end*/) {}

    // The likely runtime of a job that has run for `elapsed` so far.
    [[nodiscard]] virtual Seconds predict(const Job& job, Seconds /*elapsed*/) const {
        return job.limit;
    }

    // After so long a wait a job is overdue, as of the last decision.
    [[nodiscard]] virtual RealSeconds max_wait() const { return no_limit; }

    // What has been learned, in a versioned format. A failed load changes nothing.
    [[nodiscard]] virtual std::string save() const { return {}; }
    virtual Status load(std::string_view /*saved*/) { return {}; }
};

struct PolicyOptions {
    std::optional<Seconds> max_wait; // none: derived from history
    Path model;                      // for mrsch; empty: the model that ships with Fathom
};

struct PolicyKind {
    std::string_view name;
    std::string_view summary;
    Result<std::unique_ptr<Policy>> (*make)(const PolicyOptions&);
};

std::span<const PolicyKind> policy_kinds();
Result<std::unique_ptr<Policy>> make_policy(std::string_view name, const PolicyOptions& options);

} // namespace fathom::select
