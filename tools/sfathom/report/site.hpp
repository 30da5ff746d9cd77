// The store that this host's slurm.conf names, opened with the rights that the caller has there.
#pragma once

#include "common/settings.hpp"
#include "common/store/query.hpp"

namespace fathom::report {

struct SiteStore {
    Settings settings;
    Store store;
};

// Root becomes the service account, since a shared folder may squash root. A folder that is not
// the cluster's store is an error, and not an empty history.
Result<SiteStore> open_site_store();

// For the commands that change the store. They refuse a bad setting, which could be the store's.
Result<Settings> become_store_owner();

// Whether the caller can read every user's records.
bool is_admin(const Store& store);

// One line on standard error.
void warn(const std::string& message);

} // namespace fathom::report
