// What tells the cluster's store from a bare mount point, a copy, or another cluster's store.
#pragma once

#include "common/store/store.hpp"

namespace fathom {

// A controller's fathomd writes it once, in the store's file `identity`.
struct StoreIdentity {
    std::string id; // random
    std::string cluster;
    std::string founder; // the controller's host name
};

// Whatever lies at the store's path. It is held open, so work on pinned() stays on one file system
// whatever is mounted or unmounted meanwhile.
struct StoreFolder {
    Path path;
    Descriptor top;
    std::uint64_t inode = 0;
    bool is_mounted =
        false; // it is a mount, or on another file system than the root and the spool's parent
    bool is_store = false;  // records have been merged here, by whichever release
    bool is_shared = false; // a host other than the founder has reached it
    std::optional<StoreIdentity> identity;

    static Result<StoreFolder> open(const Path& path, const Path& spool);

    [[nodiscard]] Store pinned() const;

    [[nodiscard]] Status load_identity();

    // Put the store's own path in place of the pinned one.
    [[nodiscard]] Error respelled(Error error) const;
    [[nodiscard]] Warn respelling(const Warn& warn) const;

    // Makes it a store, and keeps all that is there. Unless `replace` is set, an identity that
    // another controller has just written stands.
    [[nodiscard]] Status found(const StoreIdentity& wanted, bool replace);

    [[nodiscard]] Status mark_shared();

    // Fails if its identity names another cluster or, if it has none, its latest records do.
    [[nodiscard]] Status check_cluster(std::string_view cluster) const;
};

std::string new_store_id();

} // namespace fathom
