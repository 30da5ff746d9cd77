// On every host: makes the spool, and moves its pieces to the store.
#include "common/folder_watch.hpp"
#include "common/folders.hpp"
#include "common/spool/spool.hpp"
#include "tools/fathomd/job_space.hpp"
#include "tools/fathomd/service.hpp"
#include "tools/fathomd/site.hpp"
#include "tools/fathomd/store_access.hpp"

#include <unistd.h>

namespace fathom::daemon {
namespace {

using namespace std::chrono_literals;

// Where the store hangs, so does this thread, and nothing waits for it.
Status ship(const Spool& spool, const std::stop_token& stop) {
    const FolderWatch watch(spool.pieces());
    remove_old_drafts(spool.pieces());
    // An idle host too should learn which store is its own, or say that it has none.
    if (const auto store = open_store(); !store) {
        return failure_of(store);
    }
    while (!stop.stop_requested()) {
        const auto shipped = spool.ship(deliver_to_store, log);
        if (!shipped) {
            const auto& [message, code] = shipped.error();
            return Failure(Error{
                fmt::format("{}; records wait in {}", message, spool.pieces().native()), code});
        }
        if (!*shipped) {
            watch.await(stop, 30s);
        }
    }
    return {};
}

// Without that account, slurmctld does not run on this host.
uid_t slurm_user() {
    const auto account = find_account(current_site().slurm_user);
    return account && ::geteuid() == 0 ? account->uid : ::geteuid();
}

Result<Work> prepare_shipping(const Settings& settings, const Account& service) {
    const Spool spool(settings.spool);
    return spool.create(service, slurm_user()).map([&] {
        bound_job_space(spool.steps(), "size=10%,nr_inodes=1m", ".running");
        return Work(std::bind_front(ship, spool));
    });
}

const Registration shipping({"shipping", prepare_shipping});

} // namespace
} // namespace fathom::daemon
