// fathomd's choice of the store.
#include "common/store/custody.hpp"

#include "common/folders.hpp"
#include "common/spool/spool.hpp"

#include <unistd.h>

namespace fathom {

Custody::Custody(Path spool, bool is_controller, Warn log)
    : spool_(std::move(spool)), is_controller_(is_controller), log_(std::move(log)),
      claim_(read_claim(spool_)) {}

Status Custody::admit(StoreFolder& folder, std::string_view cluster, Timestamp time,
                      std::string_view shipment) {
    const std::scoped_lock lock(mutex_);
    if (auto settled = settle(folder, cluster, time); !settled) {
        return settled;
    }
    rival_.reset();
    if (claim_->is_mounted != folder.is_mounted || claim_->inode != folder.inode) {
        claim_->is_mounted = folder.is_mounted;
        claim_->inode = folder.inode;
        is_saved_ = false;
    }
    if (claim_->trial &&
        (folder.is_shared || time - claim_->trial->since > longest_trial || !keep_copy(shipment))) {
        claim_->trial.reset();
        is_saved_ = false;
    }
    save();
    return {};
}

// A full spool must not stop the shipping that empties it, so a claim that cannot be written holds
// all the same.
void Custody::save() {
    if (is_saved_) {
        return;
    }
    if (!claim_->trial) {
        ::unlink(Spool(spool_).shipped().c_str());
    }
    is_saved_ = write_claim(spool_, *claim_).has_value();
}

Status Custody::settle(StoreFolder& folder, std::string_view cluster, Timestamp time) {
    const auto is_claimed = [&] { return claim_ && claim_->path == folder.path; };
    if (is_claimed() && claim_->check(folder, cluster)) {
        return {};
    }
    // Another thread, or sfathom adopt, may have changed either since it was read.
    if (auto loaded = folder.load_identity(); !loaded) {
        return loaded;
    }
    if (auto stored = is_saved_ ? read_claim(spool_) : std::nullopt) {
        claim_ = std::move(stored);
    }
    if (is_claimed()) {
        if (Status own = claim_->check(folder, cluster); own || !gives_way_to(folder, time)) {
            return own;
        }
    }
    return take(folder, cluster, time);
}

bool Custody::gives_way_to(const StoreFolder& folder, Timestamp time) {
    if (!claim_->trial || !claim_->trial->could_mean(folder)) {
        rival_.reset();
        return false;
    }
    if (!rival_ || rival_->inode != folder.inode) {
        rival_ = {folder.inode, time};
    }
    return std::chrono::abs(time - rival_->since) >= grace;
}

Status Custody::take(StoreFolder& folder, std::string_view cluster, Timestamp time) {
    if (!folder.identity && !is_controller_) {
        return no_store_at(folder.path);
    }
    const bool replaces = claim_ && claim_->path == folder.path;
    std::optional<StoreTrial> trial = replaces ? claim_->trial : StoreTrial{.since = time};
    const bool has_history = folder.is_store && !trial->has_tried(folder);
    Status taken = folder.check_cluster(cluster);
    if (taken && !folder.identity) {
        taken = folder.found({new_store_id(), std::string(cluster), host_name()}, false);
    }
    if (taken && !folder.is_shared && folder.identity->founder != host_name()) {
        taken = folder.mark_shared();
    }
    if (taken && replaces) {
        taken = ship_again(folder);
    }
    if (!taken) {
        return taken;
    }
    // An empty mount that has replaced the first store may go as it came, so the trial goes on.
    if (!is_controller_ || folder.is_shared || (folder.is_mounted && (has_history || !replaces))) {
        trial.reset();
    } else if (!trial->has_tried(folder)) {
        trial->ids.push_back(folder.identity->id);
        trial->has_history = has_history;
    }
    if (replaces) {
        log_(fmt::format("another file system has taken the place of {}; it is the store now, and "
                         "gets all that this host has shipped",
                         folder.path.native()));
    } else {
        ::unlink(Spool(spool_).shipped().c_str());
    }
    if (replaces && claim_->trial->has_history) {
        log_("the folder that it hides has older records; sfathom recover brings them in");
    }
    claim_ = StoreClaim::of(folder);
    claim_->trial = std::move(trial);
    is_saved_ = false;
    return {};
}

// No other host has reached a store on trial, so these are all the pieces that it got.
Status Custody::ship_again(const StoreFolder& folder) const {
    const Path path = Spool(spool_).shipped();
    return read_store_file(path)
        .and_then([&](const std::string& journal) {
            if (journal.empty()) {
                return Status();
            }
            std::string pieces;
            const auto add = [&](std::string_view body) {
                pieces += frame(body);
                return true;
            };
            read_journal(journal, path, add, log_);
            return folder.pinned().deliver(pieces);
        })
        .map_error([&](const Error& error) { return folder.respelled(error); });
}

bool Custody::keep_copy(std::string_view shipment) const {
    const Path path = Spool(spool_).shipped();
    const auto create = [&](std::string_view bytes) { return replace_file(path, bytes, 0600); };
    std::error_code unknown;
    return shipment.empty() || (append_to_journal(path, shipment, create) &&
                                file_size(path, unknown) <= largest_trial_bytes);
}

} // namespace fathom
