// sfathom recover: brings in the records of a second store.
#include "common/store/recover.hpp"

#include "common/store/claim.hpp"
#include "tools/sfathom/command.hpp"
#include "tools/sfathom/report/site.hpp"
#include "tools/wording/wording.hpp"

namespace fathom::cli {
namespace {

Status check_stray(const Path& path, const StoreFolder& own, const Settings& settings) {
    if (!std::filesystem::is_directory(path)) {
        return fail("{} is not a folder", path.native());
    }
    if (std::filesystem::equivalent(path, own.path)) {
        return fail("{} is the store itself; to see beneath a mount, bind its parent folder "
                    "elsewhere with mount --bind",
                    path.native());
    }
    return StoreFolder::open(path, settings.spool).and_then([&](const StoreFolder& stray) {
        return stray.check_cluster(settings.cluster);
    });
}

Result<int> run(const Arguments& arguments) {
    const auto settings = report::become_store_owner();
    const auto own = settings.and_then(open_own_store);
    if (!own) {
        return failure_of(own);
    }
    // The fathomd of a release without identities would drop the steps' reports.
    if (!own->identity) {
        return fail("{} has no identity yet; upgrade and restart fathomd on the controllers first",
                    own->path.native());
    }
    const Path stray = arguments.operands.front();
    return check_stray(stray, *own, *settings)
        .and_then([&] { return recover(Store(stray), own->pinned(), report::warn); })
        .map_error([&](const Error& error) { return own->respelled(error); })
        .map([&](const Recovered& count) {
            fmt::print("Sent {} and {} to be merged. {} is unchanged.\n",
                       counted(count.records, "record"), counted(count.pieces, "loose piece"),
                       stray.native());
            return 0;
        });
}

const Registration registration({
    .name = "recover",
    .operands = "FOLDER",
    .summary = "Bring in the records of a second store, such as one beneath the mount point",
    .run = run,
});

} // namespace
} // namespace fathom::cli
