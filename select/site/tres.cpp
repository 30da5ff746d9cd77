#include "select/site/tres.hpp"

#include "select/site/inventory.hpp"
#include "select/text/lines.hpp"
#include "select/text/values.hpp"

namespace fathom::select {
namespace {

// sacctmgr's word for no limit.
constexpr std::string_view cleared = "-1";

std::optional<ResourceId> resource_for(const Pair& pair, const std::string& name, Site& site) {
    const auto id = find_resource(site, name);
    if (!id) {
        leave_out(site, fmt::format("{} on {}", pair.key, excerpt(name)));
    }
    return id;
}

void add_limit(Pairs& pairs, const Pair& pair, const std::string& name, std::string_view size,
               Cap& cap, Site& site) {
    const auto amount = parse_amount(name, size);
    if (!amount) {
        if (size != cleared) {
            pairs.refuse(pair, "a limit such as 4, or cpu=4,mem=6G");
        }
    } else if (name == "node" && !site.nodes.empty()) {
        cap.nodes = amount;
    } else if (const auto id = resource_for(pair, name, site)) {
        inherit(cap, {.amounts = {{*id, *amount}}});
    }
}

} // namespace

std::vector<double> weights_in(Pairs& pairs, std::string_view key, Site& site) {
    const Pair* pair = pairs.take({key});
    std::vector<double> weights;
    for (const std::string_view item : split(pairs.text({key}), ",")) {
        weights.resize(site.resources.size());
        const auto [spelling, text] = split_once(item, '=');
        const std::string name = resource_name(spelling);

        // "mem=0.25G" is a quarter for each GiB.
        const std::size_t digits = text.find_last_of("0123456789.") + 1;
        const auto weight = parse_number<double>(text.substr(0, digits));
        const auto unit = parse_amount(name, fmt::format("1{}", text.substr(digits)));
        if (!weight || !(std::abs(*weight) <= UINT32_MAX) || !unit) {
            pairs.refuse(*pair, "a list of weights such as cpu=1,mem=0.25G");
        } else if (const auto id = *weight != 0 ? resource_for(*pair, name, site) : std::nullopt) {
            weights[*id] = *weight / static_cast<double>(*unit);
        }
    }
    return weights;
}

Cap cap_in(Pairs& pairs, std::string_view prefix, std::string_view suffix, Site& site) {
    const auto key = [&](std::string_view middle) {
        return fmt::format("{}{}{}", prefix, middle, suffix);
    };
    Cap cap;
    if (pairs.text({key("Jobs")}) != cleared) {
        cap.jobs = pairs.count({key("Jobs")});
    }
    if (const Pair* pair = pairs.take({key("TRES")})) {
        for (const std::string_view item : split(pair->value, ",")) {
            const auto [name, size] = split_once(item, '=');
            add_limit(pairs, *pair, resource_name(name), trim(size), cap, site);
        }
    }
    for (const std::string_view name : {"CPUs", "Nodes", "Mem", "Memory"}) {
        if (const Pair* pair = pairs.take({key(name)})) {
            add_limit(pairs, *pair, resource_name(name), pair->value, cap, site);
        }
    }
    return cap;
}

void inherit(Cap& child, const Cap& parent) {
    child.jobs = child.jobs ? child.jobs : parent.jobs;
    child.nodes = child.nodes ? child.nodes : parent.nodes;
    for (const Need& limit : parent.amounts) {
        if (std::ranges::count(child.amounts, limit.resource, &Need::resource) == 0) {
            child.amounts.push_back(limit);
        }
    }
    std::ranges::sort(child.amounts, {}, &Need::resource);
}

} // namespace fathom::select
