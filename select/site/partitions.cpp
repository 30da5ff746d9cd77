// What the NodeSet and PartitionName lines of a slurm.conf give a site.
#include "select/site/conf.hpp"
#include "select/site/inventory.hpp"
#include "select/site/tres.hpp"
#include "select/text/lines.hpp"

namespace fathom::select {
namespace {

Result<std::vector<NodeIndex>> members_in(Pairs& pairs, NodeGroups& groups) {
    const Pair* any = pairs.take({"Nodes", "Nodes+", "Feature"});
    if (any == nullptr) {
        return {};
    }
    std::string list(pairs.text({"Nodes"}));
    if (const Pair* more = pairs.take({"Nodes+"})) {
        list += fmt::format(",{}", more->value);
    }
    if (const Pair* feature = pairs.take({"Feature"})) {
        list += fmt::format(",feature{{{}}}", feature->value);
    }
    auto members = groups.members_of(list);
    if (!members) {
        return fail("{}: {}", any->place, members.error().message);
    }
    return members;
}

Status read_node_sets(const SlurmConf& conf, NodeGroups& groups, Site& site) {
    auto sets = definitions_of(conf, Scope::node_set, site);
    if (!sets) {
        return failure_of(sets);
    }
    for (const auto& [name, position] : sets->names) {
        auto members = members_in(sets->pairs[position], groups);
        if (!members) {
            return failure_of(members);
        }
        groups.define(name, std::move(*members));
    }
    return {};
}

bool is_exclusive(Pairs& pairs, Site& site) {
    const std::string sharing = lowercase(pairs.text({"OverSubscribe", "Shared"}));
    if (sharing.starts_with("yes") || sharing.starts_with("force")) {
        // A count of 1 lets no two jobs have one CPU.
        if (!sharing.ends_with(":1")) {
            leave_out(site, "OverSubscribe of partitions");
        }
    } else if (!sharing.empty() && sharing != "no" && sharing != "exclusive") {
        pairs.refuse(*pairs.take({"OverSubscribe", "Shared"}), "one of NO, EXCLUSIVE, YES, FORCE");
    }
    return sharing == "exclusive";
}

void read_partition(Pairs& pairs, Partition& partition, Site& site) {
    pairs.take({"PartitionName"});
    pairs.read({"PriorityTier", "Priority"}, partition.tier);
    pairs.read({"PriorityJobFactor", "Priority"}, partition.job_factor);
    partition.preempt_mode = preempt_mode_in(pairs, site);
    partition.is_exclusive = is_exclusive(pairs, site);
    partition.billing = weights_in(pairs, "TRESBillingWeights", site);
    if (const std::string_view qos = pairs.text({"QOS"}); !qos.empty()) {
        partition.qos = position_of(site.qos, lowercase(qos));
        if (partition.qos == none) {
            leave_out(site, fmt::format("the QOS {}, which no dump describes", excerpt(qos)));
        }
    }
    name_unread(pairs, "partitions", site);
}

// Otherwise it would look as if more nodes brought nothing.
void name_idle_nodes(Site& site) {
    std::vector<bool> is_member(site.nodes.size(), site.partitions.empty());
    for (const Partition& partition : site.partitions) {
        for (const NodeIndex node : partition.nodes) {
            is_member[node] = true;
        }
    }
    if (const auto idle = std::ranges::count(is_member, false); idle > 0) {
        leave_out(site, fmt::format("the nodes that are in no partition ({})", idle));
    }
}

} // namespace

Status read_partitions(const SlurmConf& conf, Pairs& settings, NodeGroups& groups, Site& site) {
    auto definitions = read_node_sets(conf, groups, site).and_then([&] {
        return definitions_of(conf, Scope::partition, site);
    });
    if (!definitions) {
        return failure_of(definitions);
    }
    const bool gives_whole_nodes =
        equal_ignoring_case(settings.text({"SelectType"}), "select/linear");
    bool is_default_set = false;
    for (const auto& [name, position] : definitions->names) {
        Pairs& pairs = definitions->pairs[position];
        auto members = members_in(pairs, groups);
        if (!members) {
            return failure_of(members);
        }
        // Of several defaults Slurm takes the last, and --set comes last of all.
        bool is_default = false;
        pairs.read({"Default"}, is_default);
        const bool is_set = is_default && pairs.take({"Default"})->place == set_option;
        if (is_set || (is_default && !is_default_set)) {
            site.default_partition = static_cast<std::uint32_t>(site.partitions.size());
            is_default_set = is_set;
        }
        Partition& partition = site.partitions.emplace_back(Partition{name, std::move(*members)});
        read_partition(pairs, partition, site);
        partition.is_exclusive = partition.is_exclusive || gives_whole_nodes;
        if (!pairs.status()) {
            return pairs.status();
        }
    }
    name_idle_nodes(site);
    return {};
}

} // namespace fathom::select
