// The nodes that a name stands for: a node's own, a node set's, feature{NAME} or ALL.
#pragma once

#include "common/error.hpp"
#include "select/site/site.hpp"

#include <unordered_map>

namespace fathom::select {

class NodeGroups {
public:
    static constexpr std::size_t most_members = 10'000'000;

    explicit NodeGroups(std::span<const Node> nodes);

    void define(std::string_view name, std::vector<NodeIndex> members);

    [[nodiscard]] std::span<const NodeIndex> with_feature(std::string_view feature) const;

    // Of a list such as "a[1-4],fast,feature{ib}", ascending. Fails once all the lists together
    // are past `most_members`.
    Result<std::vector<NodeIndex>> members_of(std::string_view list);

private:
    std::unordered_map<std::string, std::vector<NodeIndex>> groups_;
    std::unordered_map<std::string, std::vector<NodeIndex>> by_feature_;
    std::size_t members_ = 0;
};

} // namespace fathom::select
