#include "select/site/reading.hpp"

#include "select/site/amendments.hpp"
#include "select/site/conf.hpp"
#include "select/site/dumps.hpp"
#include "select/site/inventory.hpp"

#include <ranges>

namespace fathom::select {
namespace {

// The sources, with each --set in the one that it changes.
struct Description {
    SlurmConf conf;
    Dumps dumps;
    std::string parameters; // words that amend SchedulerParameters
    bool sets_limits = false;
};

Status apply_setting(const std::string& setting, Description& description) {
    if (trim(setting).empty()) {
        return fail("{} takes a line of slurm.conf, such as PriorityWeightAge=1000", set_option);
    }
    ConfLine line = parse_conf_line(std::string(set_option), setting);
    if (is_amendment(line)) {
        description.sets_limits = description.sets_limits || has_limit(line);
        return amend(description.dumps, line);
    }
    if (is_parameter(line.text.substr(0, line.text.find_first_of("=, ")))) {
        for (const std::string_view word : split(line.text, " ")) {
            description.parameters.append(description.parameters.empty() ? "" : ",").append(word);
        }
        return {};
    }
    if (line.find("SchedulerParameters")) {
        description.parameters.clear();
    }
    description.conf.lines.push_back(std::move(line));
    return {};
}

Result<Description> description_of(const SiteSources& sources) {
    auto conf = sources.slurm_conf.empty() ? SlurmConf() : read_conf(sources.slurm_conf);
    if (!conf) {
        return failure_of(conf);
    }
    Description description{std::move(*conf)};
    Status status;
    for (const Path& path : sources.dumps) {
        status = status.and_then([&] { return add_dump(path, description.dumps); });
    }
    for (const std::string& setting : sources.settings) {
        status = status.and_then([&] { return apply_setting(setting, description); });
    }
    return status.map([&] { return std::move(description); });
}

// The cluster-wide keys. Of each, the last line holds.
Result<Pairs> settings_of(const SlurmConf& conf, Site& site) {
    Pairs settings;
    for (const ConfLine& line : std::views::reverse(conf.lines)) {
        if (line.starts_with("DownNodes")) {
            leave_out(site, "DownNodes");
        } else if (scope_of(line) == Scope::cluster) {
            const auto pairs = pairs_of(line, Scope::cluster, site);
            if (!pairs) {
                return pairs;
            }
            settings.add(*pairs);
        }
    }
    return settings;
}

// A site of pools alone keeps the defaults of site.hpp, under which nothing but the order of jobs
// makes one wait.
void take_slurms_defaults(Site& site) {
    site.scheduler.bf_window = std::chrono::days(1);
    site.scheduler.bf_licenses = !site.named_pools.empty();
    site.enforces_limits = false;
}

void read_enforcement(Pairs& settings, Site& site) {
    if (const Pair* pair = settings.take({"AccountingStorageEnforce"})) {
        site.enforces_limits = false;
        for (const std::string_view word : split(pair->value, ",")) {
            const auto is = [&](std::string_view name) { return equal_ignoring_case(word, name); };
            if (is("limits") || is("safe") || is("all") || is("2")) {
                site.enforces_limits = true;
            } else if (std::ranges::none_of(std::array{"0", "1", "none", "associations", "qos",
                                                       "wckeys", "nojobs", "nosteps"},
                                            is) &&
                       pair->place == set_option) {
                settings.refuse(*pair, "a list such as associations,limits,qos");
            }
        }
    }
}

Status read_resources(Pairs& settings, const std::string& capacity, Site& site) {
    // Jobs are billed for the first resource, and that is no license while there is any other.
    if (const Status added = add_pools(site, capacity); !added) {
        return fail("--capacity: {}", added.error().message);
    }
    return read_licenses(settings, site).and_then([&] { return add_gpu_parts(site); });
}

Status read_parts(const Description& description, const SiteSources& sources, Site& site) {
    const SlurmConf& conf = description.conf;
    const Dumps& dumps = description.dumps;
    auto settings = settings_of(conf, site);
    if (!settings) {
        return failure_of(settings);
    }
    auto groups = read_nodes(conf, *settings, site);
    if (!groups) {
        return failure_of(groups);
    }
    return read_resources(*settings, sources.capacity, site)
        .and_then([&] { return read_qos(dumps, site); })
        .and_then([&] { return read_associations(dumps, settings->text({"ClusterName"}), site); })
        .and_then([&] { return read_partitions(conf, *settings, *groups, site); })
        .and_then([&] { return read_reservations(dumps, *groups, site); })
        .and_then([&] {
            if (!site.nodes.empty()) {
                take_slurms_defaults(site);
            }
            read_enforcement(*settings, site);
            read_priority(*settings, site);
            read_preemption(*settings, site);
            return read_schedulers(*settings, description.parameters, site);
        })
        .and_then([&]() -> Status {
            if (description.sets_limits && !site.enforces_limits) {
                return fail(
                    "{}: this site enforces no limits, so also set AccountingStorageEnforce=limits",
                    set_option);
            }
            name_unread(*settings, "", site);
            return settings->status();
        });
}

} // namespace

Result<Site> read_site(const SiteSources& sources) {
    const auto description = description_of(sources);
    if (!description) {
        return failure_of(description);
    }
    Site site;
    return read_parts(*description, sources, site).map([&] {
        for (Node& node : site.nodes) {
            node.capacity.resize(site.resources.size());
        }
        std::ranges::sort(site.unmodelled);
        return std::move(site);
    });
}

} // namespace fathom::select
