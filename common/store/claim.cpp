// What a host remembers, in its spool, of the store that is its cluster's own.
#include "common/store/claim.hpp"

#include "common/folders.hpp"
#include "common/record/schema.hpp"
#include "common/slurm_conf.hpp"
#include "common/spool/spool.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <array>

namespace fathom {

FATHOM_FIELDS(StoreTrial, it.since, it.ids, it.has_history)
FATHOM_FIELDS(StoreClaim, it.path, it.id, it.inode, it.is_mounted, it.trial)

// slurmctld's own test of whether it may run here.
bool is_controller(const SlurmConf& conf) {
    const std::string host = host_name();
    return std::ranges::any_of(conf.lines, [&](const ConfLine& line) {
        return std::ranges::any_of(
            std::array{"SlurmctldHost", "ControlMachine", "BackupController"},
            [&](const char* key) {
                const auto names = split(line.find(key).value_or(""), "(,");
                return std::ranges::any_of(names, [&](std::string_view name) {
                    return name == host || name == split_once(host, '.').first ||
                           name == "localhost";
                });
            });
    });
}

bool StoreTrial::has_tried(const StoreFolder& folder) const {
    return folder.identity && std::ranges::count(ids, folder.identity->id) > 0;
}

bool StoreTrial::could_mean(const StoreFolder& folder) const {
    return has_tried(folder) || (folder.is_mounted && (folder.is_store || !has_history));
}

StoreClaim StoreClaim::of(const StoreFolder& folder) {
    return {folder.path, folder.identity->id, folder.inode, folder.is_mounted};
}

Status StoreClaim::check(const StoreFolder& folder, std::string_view cluster) const {
    const std::string_view question =
        is_mounted && !folder.is_mounted ? "is it mounted?" : "is the right file system mounted?";
    if (!folder.identity) {
        return fail("{} is not this cluster's store, for it has no identity; {}", path, question);
    }
    return folder.check_cluster(cluster).and_then([&]() -> Status {
        if (folder.identity->id != id) {
            return fail("{} is another store than this cluster's; {}", path, question);
        }
        // Whoever moves a store to a shared file system may leave the original beneath the mount.
        if (is_mounted && !folder.is_mounted && folder.inode != inode) {
            return fail("{} is a local copy of this cluster's store; {}", path, question);
        }
        return {};
    });
}

std::optional<StoreClaim> read_claim(const Path& spool) {
    constexpr std::size_t largest_claim = 65536;
    return only_value<StoreClaim>(read_file(Spool(spool).claim(), largest_claim).value_or(""));
}

Status write_claim(const Path& spool, const StoreClaim& claim) {
    return replace_file(Spool(spool).claim(), frame(encode(claim)), 0644);
}

Failure no_store_at(const Path& path) {
    return fail("{} holds no store; is it mounted, and has fathomd run on the controller?",
                path.native());
}

Result<StoreFolder> open_own_store(const Settings& settings) {
    return StoreFolder::open(settings.store, settings.spool).and_then([&](StoreFolder&& folder) {
        Status own;
        if (const auto claim = read_claim(settings.spool); claim && claim->path == folder.path) {
            own = claim->check(folder, settings.cluster);
        } else if (folder.identity) {
            own = folder.check_cluster(settings.cluster);
        } else if (!folder.is_store) {
            own = no_store_at(folder.path);
        }
        return own.map([&] { return std::move(folder); });
    });
}

Status adopt_store(const Settings& settings, bool is_controller) {
    if (!std::filesystem::exists(Spool(settings.spool).claim().parent_path())) {
        return fail("this fathomd has never run on this host; start it first");
    }
    auto folder = StoreFolder::open(settings.store, settings.spool);
    if (!folder) {
        return failure_of(folder);
    }
    const auto claim = read_claim(settings.spool);
    StoreIdentity wanted = folder->identity.value_or(StoreIdentity());
    const Status is_ours = folder->check_cluster(settings.cluster);
    // A cluster that was renamed still knows its store by the id.
    if (!wanted.id.empty() && !is_ours && !(claim && claim->id == wanted.id)) {
        return fail("{}; if that cluster is gone, remove {} first", is_ours.error().message,
                    Store(folder->path).identity().native());
    }
    // Nothing would ever merge what a node ships to its bare mount point.
    if (!is_controller && (wanted.id.empty() || !is_ours)) {
        return fail("{} holds no store of this cluster; mount it, or run sfathom adopt on the "
                    "SlurmctldHost",
                    folder->path.native());
    }
    // Only fathomd brings along what it has shipped to the store on trial.
    if (is_ours && claim && claim->path == folder->path && claim->id != wanted.id && claim->trial &&
        claim->trial->could_mean(*folder)) {
        return fail("fathomd is about to take {} by itself, with all records so far; if it has not "
                    "within a minute, see its log",
                    folder->path.native());
    }
    // A new folder takes the old one's id, and so needs no adopting on the other hosts.
    if (wanted.id.empty()) {
        wanted = {.id = claim ? claim->id : new_store_id(), .founder = host_name()};
    }
    wanted.cluster = settings.cluster;
    return folder->found(wanted, true).and_then([&] {
        return write_claim(settings.spool, StoreClaim::of(*folder));
    });
}

} // namespace fathom
