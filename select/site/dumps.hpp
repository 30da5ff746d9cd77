// What sacctmgr, sshare and scontrol print of a site, told apart by content.
#pragma once

#include "common/slurm_conf.hpp"
#include "select/site/node_groups.hpp"
#include "select/site/pairs.hpp"

namespace fathom::select {

// Each record has only the pairs that hold a value. A limit's key ends in PU or PA where it is for
// each user or account, and never in PerJob.
struct Dumps {
    static constexpr std::size_t most_records = 1'000'000;

    std::vector<ConfLine> associations; // with ParentName, wherever the dump shows the tree
    std::vector<ConfLine> usage;        // the same, from sshare
    std::vector<ConfLine> qos;
    std::vector<ConfLine> reservations;
};

// As the records spell it.
std::string dump_key(std::string_view spelling);

Status add_dump(const Path& path, Dumps& dumps);

// Those of a record that may bear on scheduling.
Pairs pairs_of(const ConfLine& record);

// These need all the site's resources. Associations need its QOS too.
Status read_qos(const Dumps& dumps, Site& site);
Status read_associations(const Dumps& dumps, std::string_view cluster, Site& site);
Status read_reservations(const Dumps& dumps, NodeGroups& groups, Site& site);

} // namespace fathom::select
