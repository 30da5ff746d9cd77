// What a host remembers, in its spool, of the store that is its cluster's own.
#pragma once

#include "common/settings.hpp"
#include "common/store/identity.hpp"

namespace fathom {

struct SlurmConf;

// Only such a host makes a folder a store.
bool is_controller(const SlurmConf& conf);

// A controller's first store is a folder of its own, and no other host has reached it yet. Nothing
// tells that from a mount point whose mount is late.
struct StoreTrial {
    Timestamp since;
    std::vector<std::string> ids; // of each store that it has used meanwhile
    bool has_history = false;     // the first had records already

    [[nodiscard]] bool has_tried(const StoreFolder& folder) const;
    // Whether that folder, in the place of the store on trial, may be the one that was meant.
    [[nodiscard]] bool could_mean(const StoreFolder& folder) const;
};

struct StoreClaim {
    std::string path;
    std::string id;
    std::uint64_t inode = 0;
    bool is_mounted = false;
    std::optional<StoreTrial> trial;

    static StoreClaim of(const StoreFolder& folder);

    // Fails, and says why, unless that is the store which is claimed.
    [[nodiscard]] Status check(const StoreFolder& folder, std::string_view cluster) const;
};

// None on a host where no fathomd has reached a store. It may be of an earlier fathom_store.
std::optional<StoreClaim> read_claim(const Path& spool);
Status write_claim(const Path& spool, const StoreClaim& claim);

// For a folder that is no store at all.
Failure no_store_at(const Path& path);

// For sfathom. On a host without a claim, such as a login node, any store of this cluster will do.
Result<StoreFolder> open_own_store(const Settings& settings);

// On the admin's word: what lies at the store's path is the cluster's store from now on.
Status adopt_store(const Settings& settings, bool is_controller);

} // namespace fathom
