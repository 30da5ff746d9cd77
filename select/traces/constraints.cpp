#include "select/traces/constraints.hpp"

#include "common/text.hpp"

#include <iterator>

namespace fathom::select {
namespace {

// What stands between two parentheses. Slurm works from left to right.
class FeatureTerm {
public:
    void join_by(char sign) { sign_ = sign; }

    void add(std::span<const NodeIndex> more) {
        std::vector<NodeIndex> both;
        if (std::exchange(is_first_, false) || sign_ == '|') {
            std::ranges::set_union(nodes_, more, std::back_inserter(both));
        } else {
            std::ranges::set_intersection(nodes_, more, std::back_inserter(both));
        }
        nodes_ = std::move(both);
    }

    [[nodiscard]] const std::vector<NodeIndex>& nodes() const { return nodes_; }

private:
    std::vector<NodeIndex> nodes_;
    bool is_first_ = true;
    char sign_ = '&';
};

} // namespace

Constraints::Constraints(Workload& workload)
    : workload_(workload),
      has_features_(std::ranges::any_of(workload.site.nodes,
                                        [](const Node& node) { return !node.features.empty(); })) {}

bool Constraints::is_loosened(std::string_view constraint) {
    return constraint.find_first_of("[*") != std::string_view::npos;
}

std::vector<NodeIndex> Constraints::nodes_that_meet(std::string_view constraint) const {
    const bool takes_any = is_loosened(constraint);
    std::vector<FeatureTerm> open(1);
    const auto close = [&] {
        open[open.size() - 2].add(open.back().nodes());
        open.pop_back();
    };
    while (!constraint.empty()) {
        const std::size_t end = std::min(constraint.find_first_of("&,|()[]"), constraint.size());
        const std::string_view feature = trim(split_once(constraint.substr(0, end), '*').first);
        if (!feature.empty()) {
            open.back().add(groups_->with_feature(feature));
        }
        const char sign = end < constraint.size() ? constraint[end] : '\0';
        if (sign == '(') {
            open.emplace_back();
        } else if (sign == ')' && open.size() > 1) {
            close();
        } else if (sign == '&' || sign == ',' || sign == '|') {
            open.back().join_by(takes_any && open.size() == 1 ? '|' : sign);
        }
        constraint.remove_prefix(std::min(end + 1, constraint.size()));
    }
    while (open.size() > 1) {
        close();
    }
    return open.back().nodes();
}

Result<std::uint32_t> Constraints::add(std::string_view constraint) {
    constexpr std::size_t longest = 4096;
    if (!has_features_) {
        return none;
    }
    const auto [known, is_new] =
        known_.try_emplace(std::string(constraint), workload_.constraints.size());
    if (!is_new) {
        return known->second;
    }
    if (known_.size() > most_constraints || members_ > NodeGroups::most_members ||
        constraint.size() > longest) {
        return fail("the constraints are past the limit of {} different ones, {} bytes each, or {} "
                    "nodes in all: leave that column out",
                    most_constraints, longest, NodeGroups::most_members);
    }
    if (!groups_) {
        groups_.emplace(workload_.site.nodes);
    }
    members_ += workload_.constraints.emplace_back(nodes_that_meet(constraint)).size();
    return known->second;
}

} // namespace fathom::select
