// Resources: anything that is counted, and that a job holds while it runs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace fathom::select {

using Amount = std::int64_t;
using ResourceId = std::uint32_t; // a position in the list of resources
using NodeIndex = std::uint32_t;

// One pool: "cpu", "gres/gpu", "license/power". Each partition may have pools of its own.
struct Resource {
    std::string name;
    Amount capacity = 0;
};

struct Need {
    ResourceId resource = 0;
    Amount amount = 0;

    bool operator==(const Need&) const = default;
};

// Names each resource at most once, and only those that it needs, so that a site's many
// partitions and licenses cost a job nothing.
using Demand = std::vector<Need>;

// One amount for each resource.
using Amounts = std::vector<Amount>;

inline Amount amount_in(const Demand& demand, ResourceId resource) {
    const auto need = std::ranges::find(demand, resource, &Need::resource);
    return need != demand.end() ? need->amount : 0;
}

// A need that comes to nothing is left out.
inline void add_need(Demand& demand, ResourceId resource, Amount amount) {
    const auto known = std::ranges::find(demand, resource, &Need::resource);
    if (known == demand.end()) {
        if (amount != 0) {
            demand.push_back({resource, amount});
        }
    } else if (known->amount += amount; known->amount == 0) {
        demand.erase(known);
    }
}

inline bool fits(const Demand& demand, std::span<const Amount> free) {
    for (const Need& need : demand) {
        if (need.amount > free[need.resource]) {
            return false;
        }
    }
    return true;
}

inline void take(const Demand& demand, std::span<Amount> free) {
    for (const Need& need : demand) {
        free[need.resource] -= need.amount;
    }
}

inline void release(const Demand& demand, std::span<Amount> free) {
    for (const Need& need : demand) {
        free[need.resource] += need.amount;
    }
}

inline double share_of(const Need& need, std::span<const Resource> resources) {
    return static_cast<double>(need.amount) /
           static_cast<double>(std::max<Amount>(resources[need.resource].capacity, 1));
}

// The largest part of any one resource that the demand takes.
inline double dominant_share(const Demand& demand, std::span<const Resource> resources) {
    double share = 0;
    for (const Need& need : demand) {
        share = std::max(share, share_of(need, resources));
    }
    return share;
}

inline Amounts capacities(std::span<const Resource> resources) {
    Amounts amounts;
    amounts.reserve(resources.size());
    for (const Resource& resource : resources) {
        amounts.push_back(resource.capacity);
    }
    return amounts;
}

} // namespace fathom::select
