// Reads a site from what its admin has at hand.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"
#include "select/site/site.hpp"

namespace fathom::select {

// Each may be left out.
struct SiteSources {
    Path slurm_conf;
    std::vector<std::string> settings; // lines that amend slurm.conf or the dumps: "KEY=VALUE"
    std::string capacity;              // pools: "cpu=100,bb=700"
    std::vector<Path> dumps; // the output of sacctmgr, sshare and scontrol show reservation
};

Result<Site> read_site(const SiteSources& sources);

} // namespace fathom::select
