// The store that this host's slurm.conf names, opened with the rights that the caller has there.
#pragma once

#include "common/settings.hpp"
#include "common/store/query.hpp"

namespace fathom::report {

struct SiteStore {
    Settings settings;
    Store store;
};

// Root becomes the service account, since a shared folder may squash root.
Result<SiteStore> open_site_store();

// Whether the caller can read every user's records.
bool is_admin(const Store& store);

// One line on standard error.
void warn(const std::string& message);

} // namespace fathom::report
