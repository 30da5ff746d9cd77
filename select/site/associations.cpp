// The tree of associations, from sacctmgr's dumps and from sshare.
#include "select/site/dumps.hpp"
#include "select/site/inventory.hpp"
#include "select/site/keys.hpp"
#include "select/site/tres.hpp"
#include "select/text/lines.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>
#include <set>

namespace fathom::select {
namespace {

// sacctmgr dump writes this for Fairshare=parent.
constexpr std::string_view parents_shares = "2147483647";
constexpr std::size_t deepest_account = 100;

struct AssociationKey {
    std::string account;
    std::string user;
    std::string partition;

    auto operator<=>(const AssociationKey&) const = default;
};

struct Described {
    Pairs pairs;
    double usage = 0;
};

using Descriptions = std::map<AssociationKey, Described>;

AssociationKey key_in(const ConfLine& record) {
    return {lowercase(record.find("Account").value_or("")),
            lowercase(record.find("User").value_or("")),
            std::string(record.find("Partition").value_or(""))};
}

std::string cluster_in(const ConfLine& record) {
    return lowercase(record.find("Cluster").value_or(""));
}

// One database may serve several clusters, and sacctmgr then lists them all.
Result<std::string> cluster_to_read(const Dumps& dumps, std::string_view wanted, Site& site) {
    std::set<std::string> clusters;
    for (const auto* records : {&dumps.associations, &dumps.usage}) {
        for (const ConfLine& record : *records) {
            if (!record.find("Account")) {
                return fail("{}: the association has no account", record.place);
            }
            clusters.insert(cluster_in(record));
        }
    }
    clusters.erase("");
    if (clusters.size() > 1) {
        leave_out(site, "the associations of other clusters");
    }
    if (clusters.size() <= 1 || clusters.contains(lowercase(wanted))) {
        return clusters.size() == 1 ? *clusters.begin() : lowercase(wanted);
    }
    return fail("the dumps are of several clusters, such as {} and {}: choose one with --set "
                "ClusterName=NAME",
                excerpt(*clusters.begin()), excerpt(*clusters.rbegin()));
}

// Unless it is asked to, sshare does not tell a user's associations in one account apart.
Status add_usage(const ConfLine& record, std::size_t repeat, Descriptions& described) {
    const AssociationKey key = key_in(record);
    const auto is_same_user = [&](Descriptions::iterator other) {
        return other != described.end() && other->first.account == key.account &&
               other->first.user == key.user;
    };
    auto found = described.lower_bound(key);
    if (!key.partition.empty() || !is_same_user(found)) {
        found = described.try_emplace(key).first;
    }
    for (; repeat > 0 && is_same_user(std::next(found)); --repeat) {
        ++found;
    }
    Pairs pairs = pairs_of(record);
    double usage = 0;
    pairs.read({"RawUsage"}, usage);
    found->second.usage = usage + (repeat > 0 ? found->second.usage : 0);
    for (const std::string_view name : {"RawShares", "ParentName"}) {
        if (const Pair* pair = pairs.take({name})) {
            found->second.pairs.add(*pair);
        }
    }
    return pairs.status();
}

Result<Descriptions> descriptions_in(const Dumps& dumps, const std::string& cluster) {
    const auto is_wanted = [&](const ConfLine& record) {
        const std::string own = cluster_in(record);
        return own.empty() || own == cluster;
    };
    Descriptions described;
    for (const ConfLine& record : std::views::reverse(dumps.associations)) {
        if (is_wanted(record)) {
            described[key_in(record)].pairs.add(pairs_of(record));
        }
    }
    std::optional<AssociationKey> last;
    std::size_t repeat = 0;
    for (const ConfLine& record : dumps.usage) {
        if (!is_wanted(record)) {
            continue;
        }
        repeat = std::exchange(last, key_in(record)) == key_in(record) ? repeat + 1 : 0;
        if (const Status added = add_usage(record, repeat, described); !added) {
            return failure_of(added);
        }
    }
    return described;
}

std::uint32_t default_qos_in(Pairs& pairs, std::uint32_t inherited, const Site& site) {
    const std::string named = lowercase(pairs.text({"DefaultQOS", "DefQOS"}));
    const std::string allowed = lowercase(pairs.text({"QOS", "QOSLevel"}));
    if (!named.empty()) {
        return position_of(site.qos, named);
    }
    // Where only one is allowed, that is the default.
    const std::uint32_t only = position_of(site.qos, allowed);
    return only != none ? only : inherited;
}

Association association_in(const AssociationKey& key, Described& described, std::uint32_t parent,
                           Site& site) {
    Pairs& pairs = described.pairs;
    const Association above = parent != none ? site.associations[parent] : Association();
    Association association{.account = key.account,
                            .user = key.user,
                            .parent = parent,
                            .priority = above.priority,
                            .usage = described.usage,
                            .partition = key.partition};
    const Pairs::Keys shares = {"Share", "Shares", "Fairshare", "RawShares"};
    if (const std::string text = lowercase(pairs.text(shares));
        text == "parent" || text == parents_shares) {
        association.shares = parent != none ? std::nullopt : association.shares;
    } else {
        association.shares = pairs.count(shares).value_or(1);
    }
    pairs.read({"Priority"}, association.priority);
    association.group = cap_in(pairs, "Grp", "", site);
    association.each_job = cap_in(pairs, "Max", "", site);
    association.own.jobs = std::exchange(association.each_job.jobs, std::nullopt);
    inherit(association.own, above.own);
    inherit(association.each_job, above.each_job);
    association.default_qos = default_qos_in(pairs, above.default_qos, site);
    association.is_default =
        equal_ignoring_case(pairs.text({"DefaultAccount", "DefAcct"}), key.account);
    pairs.take({"Partition", "ParentName", "ParName", "ParentID", "ParID", "DefaultWCKey",
                "DefWCKey", "Flags", "QOSRaw"});
    name_unread(pairs, "associations", site);
    return association;
}

// The accounts and users right below each account. Adds the accounts that are only named.
std::map<std::string, std::vector<AssociationKey>> children_in(Descriptions& described,
                                                               Site& site) {
    const auto parent_of = [](const AssociationKey& key, Described& own) {
        return key.user.empty() ? lowercase(own.pairs.text({"ParentName", "ParName"}))
                                : key.account;
    };
    for (auto& [key, own] : described) {
        if (const std::string parent = parent_of(key, own); !parent.empty()) {
            described.try_emplace({parent});
        }
    }
    described.try_emplace({"root"});
    std::map<std::string, std::vector<AssociationKey>> children;
    std::size_t unplaced = 0;
    for (auto& [key, own] : described) {
        if (key.account != "root" || !key.user.empty()) {
            const std::string parent = parent_of(key, own);
            unplaced += parent.empty() ? 1 : 0;
            children[parent.empty() ? "root" : parent].push_back(key);
        }
    }
    if (unplaced > 1) {
        leave_out(site, "which account is below which (add the output of sacctmgr dump)");
    }
    return children;
}

Status plant_tree(Descriptions described, Site& site) {
    auto children = children_in(described, site);
    struct Waiting {
        AssociationKey key;
        std::uint32_t parent = none;
        std::size_t depth = 0;
    };
    std::vector<Waiting> queue{{{"root"}}};
    for (std::uint32_t next = 0; next < queue.size(); ++next) {
        const auto [key, parent, depth] = queue[next];
        auto own = described.extract(key);
        site.associations.push_back(association_in(key, own.mapped(), parent, site));
        if (!own.mapped().pairs.status()) {
            return own.mapped().pairs.status();
        }
        if (key.user.empty() && depth < deepest_account) {
            for (AssociationKey& child : std::exchange(children[key.account], {})) {
                queue.push_back({std::move(child), next, depth + 1});
            }
        }
    }
    if (!described.empty()) {
        return fail("the dumps put the account {} below itself, or more than {} below root",
                    excerpt(described.begin()->first.account), deepest_account);
    }
    return {};
}

} // namespace

Status read_associations(const Dumps& dumps, std::string_view cluster, Site& site) {
    if (dumps.associations.empty() && dumps.usage.empty()) {
        return {};
    }
    return cluster_to_read(dumps, cluster, site)
        .and_then([&](const std::string& name) { return descriptions_in(dumps, name); })
        .and_then([&](Descriptions described) { return plant_tree(std::move(described), site); });
}

} // namespace fathom::select
