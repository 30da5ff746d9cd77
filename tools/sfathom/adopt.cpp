// sfathom adopt: accepts a store that fathomd has refused.
#include "common/slurm_conf.hpp"
#include "common/store/claim.hpp"
#include "tools/sfathom/command.hpp"
#include "tools/sfathom/report/site.hpp"

#include <functional>

namespace fathom::cli {
namespace {

Result<int> run(const Arguments&) {
    return report::become_store_owner().and_then([](const Settings& settings) {
        const auto adopt = std::bind_front(adopt_store, settings);
        return read_conf(slurm_conf_path()).map(is_controller).and_then(adopt).map([&] {
            fmt::print("{} is now the store of {}.\n", settings.store.native(), settings.cluster);
            return 0;
        });
    });
}

const Registration registration({
    .name = "adopt",
    .summary = "Take the folder that is now at fathom_store for this cluster's store",
    .run = run,
});

} // namespace
} // namespace fathom::cli
