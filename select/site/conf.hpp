// The parts of a site that slurm.conf describes. `settings` are its cluster-wide keys.
#pragma once

#include "select/site/keys.hpp"
#include "select/site/node_groups.hpp"

namespace fathom::select {

// The lines of one scope, each with what the DEFAULT lines above it have set. --set amends what a
// line has defined before.
struct Definitions {
    struct Named {
        std::string name;
        std::size_t pairs = 0; // a position in the list below
    };

    std::vector<Named> names;
    std::vector<Pairs> pairs;
};

Result<Definitions> definitions_of(const SlurmConf& conf, Scope scope, Site& site);

Result<NodeGroups> read_nodes(const SlurmConf& conf, Pairs& settings, Site& site);
Status read_licenses(Pairs& settings, Site& site);

// These need all the site's resources. Partitions need its QOS too.
Status read_partitions(const SlurmConf& conf, Pairs& settings, NodeGroups& groups, Site& site);
void read_priority(Pairs& settings, Site& site);
Status read_schedulers(Pairs& settings, std::string_view amendments, Site& site);
void read_preemption(Pairs& settings, Site& site);

// Of the cluster, a partition or a QOS. None: as the cluster's.
std::optional<PreemptMode> preempt_mode_in(Pairs& pairs, Site& site);

} // namespace fathom::select
