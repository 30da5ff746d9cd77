// slurm.conf as it stands now, for the settings that take effect while fathomd runs.
#pragma once

#include "common/settings.hpp"
#include "common/slurm_conf.hpp"

namespace fathom::daemon {

struct Site {
    Settings settings;
    std::string store_problem; // fathom_store is bad, so `settings` names the wrong store
    std::string slurm_user;
    bool is_controller = false;
    bool has_database = false;
    bool private_jobs = false; // PrivateData=jobs
};

// Once, before any service is prepared. The spool, the accounts and whether this host is a
// controller stay as they are here.
void start_site(const SlurmConf& conf);

// At most a second old. slurm.conf is read only when a service asks, so an idle node stays idle.
Site current_site();

} // namespace fathom::daemon
