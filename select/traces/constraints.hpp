// The nodes that meet a job's --constraint.
#pragma once

#include "select/site/node_groups.hpp"
#include "select/workload.hpp"

namespace fathom::select {

class Constraints {
public:
    static constexpr std::size_t most_constraints = 10'000;

    // The workload must outlive it.
    explicit Constraints(Workload& workload);

    // Counts, as in "a*2&b*4", and brackets speak of a job's nodes together. Such a job may use
    // any node that has one of the features.
    static bool is_loosened(std::string_view constraint);

    // Its position in the workload's list. None if the site has no features.
    Result<std::uint32_t> add(std::string_view constraint);

private:
    [[nodiscard]] std::vector<NodeIndex> nodes_that_meet(std::string_view constraint) const;

    Workload& workload_;
    std::optional<NodeGroups> groups_; // made for the first constraint
    bool has_features_;
    std::unordered_map<std::string, std::uint32_t> known_;
    std::size_t members_ = 0;
};

} // namespace fathom::select
