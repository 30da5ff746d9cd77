#include "select/site/node_groups.hpp"

#include "common/hostlist.hpp"
#include "common/text.hpp"
#include "select/text/lines.hpp"

namespace fathom::select {

NodeGroups::NodeGroups(std::span<const Node> nodes) {
    std::vector<NodeIndex>& all = groups_["ALL"];
    for (NodeIndex index = 0; index < nodes.size(); ++index) {
        all.push_back(index);
        groups_[nodes[index].name] = {index};
        for (const std::string& feature : nodes[index].features) {
            by_feature_[feature].push_back(index);
        }
    }
}

void NodeGroups::define(std::string_view name, std::vector<NodeIndex> members) {
    groups_[std::string(name)] = std::move(members);
}

std::span<const NodeIndex> NodeGroups::with_feature(std::string_view feature) const {
    const auto group = by_feature_.find(std::string(feature));
    return group != by_feature_.end() ? group->second : std::span<const NodeIndex>();
}

Result<std::vector<NodeIndex>> NodeGroups::members_of(std::string_view list) {
    constexpr std::string_view function = "feature{";
    const auto names = expand_hostlist(list);
    if (!names) {
        return failure_of(names);
    }
    std::vector<NodeIndex> members;
    for (const std::string& name : *names) {
        std::span<const NodeIndex> group;
        if (name.starts_with(function) && name.ends_with('}')) {
            group = with_feature(name.substr(function.size(), name.size() - function.size() - 1));
        } else if (const auto known = groups_.find(equal_ignoring_case(name, "ALL") ? "ALL" : name);
                   known != groups_.end()) {
            group = known->second;
        } else {
            return fail("no NodeName line defines {}", excerpt(name));
        }
        members_ += group.size();
        if (members_ > most_members) {
            return fail("the partitions are past the limit of {} members in all", most_members);
        }
        members.insert(members.end(), group.begin(), group.end());
    }
    std::ranges::sort(members);
    members.erase(std::unique(members.begin(), members.end()), members.end());
    return members;
}

} // namespace fathom::select
