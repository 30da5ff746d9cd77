// What tells the cluster's store from a bare mount point, a copy, or another cluster's store.
#include "common/store/identity.hpp"

#include "common/folders.hpp"
#include "common/record/schema.hpp"
#include "common/store/query.hpp"
#include "common/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <random>

namespace fathom {

FATHOM_FIELDS(StoreIdentity, it.id, it.cluster, it.founder)

namespace {

constexpr const char* shared_name = "shared";

// A damaged one is nobody's: it has no id.
Result<std::optional<StoreIdentity>> read_identity(const StoreFolder& folder) {
    constexpr std::size_t largest_identity = 65536;
    const Path path = Store(folder.path).identity();
    const Descriptor file(
        ::openat(folder.top.get(), path.filename().c_str(), O_RDONLY | O_CLOEXEC));
    if (!file && errno == ENOENT) {
        return std::nullopt;
    }
    if (!file) {
        return fail_errno("cannot open {}", path.native());
    }
    return read_all(file, largest_identity, path).map([](const std::string& bytes) {
        return std::optional(only_value<StoreIdentity>(bytes).value_or(StoreIdentity()));
    });
}

bool lies_on(dev_t device, const Path& path) {
    struct stat facts {};
    return ::stat(path.c_str(), &facts) == 0 && facts.st_dev == device;
}

std::set<std::string> clusters_in_latest_records(const Store& store) {
    const auto days = names_in(store.ended()).value_or(std::vector<std::string>());
    const auto last = days.empty() ? std::nullopt : Segment::parse(days.back());
    std::set<std::string> clusters;
    read_records(
        store, {.from = last ? Timestamp(last->last_day) : Timestamp::min()},
        [&](const JobRecord& record) { clusters.insert(lowercase(record.facts.cluster)); },
        [](const std::string&) {});
    clusters.erase("");
    return clusters;
}

std::string with_path(std::string message, const Path& pinned, const Path& path) {
    for (std::size_t place = 0; (place = message.find(pinned, place)) != std::string::npos;) {
        message.replace(place, pinned.native().size(), path);
        place += path.native().size();
    }
    return message;
}

} // namespace

Result<StoreFolder> StoreFolder::open(const Path& path, const Path& spool) {
    auto top = open_file(path, O_PATH | O_DIRECTORY);
    if (!top && top.error().code == ENOENT) {
        return fail("the store {} does not exist on this host; see fathom_store in slurm.conf",
                    path.native());
    }
    if (!top) {
        return failure_of(top);
    }
    struct statx facts {};
    if (::statx(top->get(), "", AT_EMPTY_PATH, STATX_INO, &facts) != 0) {
        return fail_errno("cannot look at {}", path.native());
    }
    const dev_t device = makedev(facts.stx_dev_major, facts.stx_dev_minor);
    const auto has = [&](const char* name) {
        struct stat entry {};
        return ::fstatat(top->get(), name, &entry, 0) == 0;
    };
    StoreFolder folder{.path = path,
                       .inode = facts.stx_ino,
                       .is_mounted =
                           (facts.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0 ||
                           !(lies_on(device, "/") || lies_on(device, spool.parent_path())),
                       .is_store = has("open"),
                       .is_shared = has(shared_name)};
    folder.top = std::move(*top);
    return folder.load_identity().map([&] { return std::move(folder); });
}

Status StoreFolder::load_identity() {
    return read_identity(*this).map(
        [&](std::optional<StoreIdentity> read) { identity = std::move(read); });
}

Store StoreFolder::pinned() const {
    return Store(fmt::format("/proc/self/fd/{}", top.get()));
}

Error StoreFolder::respelled(Error error) const {
    return {with_path(std::move(error.message), pinned().top(), path), error.code};
}

Warn StoreFolder::respelling(const Warn& warn) const {
    return [warn, from = pinned().top(), to = path](const std::string& message) {
        warn(with_path(message, from, to));
    };
}

Status StoreFolder::found(const StoreIdentity& wanted, bool replace) {
    const Store store = pinned();
    const auto lock = store.lock();
    const Status loaded = lock.and_then([&](const Descriptor&) { return load_identity(); });
    Status founded = loaded.and_then([&] {
        if (identity && !replace) {
            return Status();
        }
        return store.create()
            .and_then([&] { return close_index(store); })
            .and_then([&] { return replace_file(store.identity(), frame(encode(wanted)), 0644); })
            .map([&] { identity = wanted; });
    });
    return founded.map_error([&](const Error& error) { return respelled(error); });
}

Status StoreFolder::mark_shared() {
    return replace_file(pinned().top() / shared_name, "", 0644)
        .map([&] { is_shared = true; })
        .map_error([&](const Error& error) { return respelled(error); });
}

Status StoreFolder::check_cluster(std::string_view cluster) const {
    if (identity && identity->id.empty()) {
        return fail("{} is damaged, or of a newer Fathom", Store(path).identity().native());
    }
    const auto clusters =
        identity ? std::set{identity->cluster} : clusters_in_latest_records(pinned());
    // Without a ClusterName, slurm.conf is no cluster's: somebody is reading a copy.
    if (cluster.empty() || clusters.empty() || clusters.contains(std::string(cluster))) {
        return {};
    }
    return fail("{} is the store of the cluster {}, not of {}", path.native(), *clusters.begin(),
                cluster);
}

std::string new_store_id() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

} // namespace fathom
