#include "select/site/reading.hpp"

#include "select/site/conf.hpp"
#include "select/site/inventory.hpp"

namespace fathom::select {

Result<Site> read_site(const SiteSources& sources) {
    auto conf = sources.slurm_conf.empty() ? SlurmConf() : read_conf(sources.slurm_conf);
    if (!conf) {
        return failure_of(conf);
    }
    for (const std::string& setting : sources.settings) {
        conf->lines.push_back(parse_conf_line("--set", setting));
    }
    Site site;
    if (const Status read = read_machine(*conf, site); !read) {
        return failure_of(read);
    }
    if (const Status added = add_pools(site, sources.capacity); !added) {
        return fail("--capacity: {}", added.error().message);
    }
    return read_scheduling(*conf, site).map([&] { return std::move(site); });
}

} // namespace fathom::select
