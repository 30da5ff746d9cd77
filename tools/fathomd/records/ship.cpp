// On every host: makes the spool, and moves its pieces to the store.
#include "common/folder_watch.hpp"
#include "common/folders.hpp"
#include "common/slurm_conf.hpp"
#include "common/spool/spool.hpp"
#include "common/store/store.hpp"
#include "tools/fathomd/job_space.hpp"
#include "tools/fathomd/service.hpp"

#include <unistd.h>

namespace fathom::daemon {
namespace {

using namespace std::chrono_literals;

// Where the store hangs, so does this thread, and nothing waits for it.
Status ship(const Spool& spool, const Store& store, const std::stop_token& stop) {
    const FolderWatch watch(spool.pieces());
    remove_old_drafts(spool.pieces());
    while (!stop.stop_requested()) {
        const auto shipped =
            spool.ship([&](std::string_view pieces) { return store.deliver(pieces); }, log);
        if (!shipped) {
            return fail("{}; records wait in {}", shipped.error().message, spool.pieces().native());
        }
        if (!*shipped) {
            watch.await(stop, 30s);
        }
    }
    return {};
}

// Without that account, slurmctld does not run on this host.
uid_t slurm_user(const SlurmConf& conf) {
    const auto account = find_account(std::string(conf.value_of("SlurmUser", "root")));
    return account && ::geteuid() == 0 ? account->uid : ::geteuid();
}

Result<Work> prepare_shipping(const Settings& settings, const Account& service) {
    const Spool spool(settings.spool);
    return read_conf(slurm_conf_path())
        .and_then([&](const SlurmConf& conf) { return spool.create(service, slurm_user(conf)); })
        .map([&] {
            bound_job_space(spool.steps(), "size=10%,nr_inodes=1m", ".running");
            return Work(std::bind_front(ship, spool, Store(settings.store)));
        });
}

const Registration shipping({"shipping", prepare_shipping});

} // namespace
} // namespace fathom::daemon
