// The steps of a survey, in their order. Each adds files to the snapshot, and names its gaps.
#pragma once

#include "tools/sfathom/export/answers.hpp"
#include "tools/sfathom/export/snapshot.hpp"
#include "tools/sfathom/running_conf.hpp"

#include <set>

namespace fathom::snapshot {

struct Survey {
    cli::RunningConf conf;
    Timestamp present;
    std::set<std::string, std::less<>> hidden; // the words of PrivateData that apply to the caller
    Snapshot snapshot;

    std::map<std::string, double, std::less<>> cpus;           // of each node
    std::map<std::string, std::string, std::less<>> max_times; // of each partition
    std::size_t ended_jobs = 0;                                // that started in the window

    void add_gap(std::string sentence) { snapshot.manifest.gaps.push_back(std::move(sentence)); }

    // For sacctmgr, whose database may serve several.
    [[nodiscard]] std::string this_cluster() const {
        return "cluster=" + snapshot.manifest.cluster;
    }

    // Those of a list of nodes that the site has, as a list. Adds the others to `unknown`.
    std::string known_nodes(std::string_view list, std::set<std::string>& unknown) const;
};

Status add_conf(Survey& survey);
Status add_accounts(Survey& survey);
Status add_reservations(Survey& survey);
Status add_jobs(Survey& survey);
void add_mode(Survey& survey);

// For add_conf(): the nodes that were out of service throughout the window.
Result<std::set<std::string>> find_outages(Survey& survey);

} // namespace fathom::snapshot
