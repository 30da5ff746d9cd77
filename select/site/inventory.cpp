#include "select/site/inventory.hpp"

#include "common/text.hpp"
#include "select/text/lines.hpp"
#include "select/text/values.hpp"

namespace fathom::select {

std::optional<ResourceId> find_resource(const Site& site, std::string_view name) {
    const ResourceId id = position_of(site.resources, name);
    return id == none ? std::nullopt : std::optional(id);
}

Result<ResourceId> add_resource(Site& site, std::string_view name, Amount amount) {
    ResourceId id = position_of(site.resources, name);
    if (id == none) {
        if (site.resources.size() == most_resources) {
            return fail("the machine is past the limit of {} resources", most_resources);
        }
        id = static_cast<ResourceId>(site.resources.size());
        site.resources.push_back({std::string(name), 0});
    }
    site.resources[id].capacity += amount;
    if (site.resources[id].capacity > largest_amount) {
        return fail("{} is past the limit of {}", excerpt(name), largest_amount);
    }
    return id;
}

Status add_pools(Site& site, std::string_view capacity) {
    for (const std::string_view pool : split(capacity, ",")) {
        const auto [spelling, size] = split_once(pool, '=');
        const std::string name = resource_name(spelling);
        const auto amount = parse_amount(name, trim(size));
        if (name.empty() || !amount || *amount == 0) {
            return fail("{} is not a resource and an amount above 0, as in cpu=100,mem=2T",
                        excerpt(pool));
        }
        if (find_resource(site, name)) {
            return fail("the capacity of {} is given twice", excerpt(name));
        }
        if (const auto added = add_resource(site, name, *amount); !added) {
            return failure_of(added);
        }
        site.named_pools.push_back(name);
    }
    return {};
}

} // namespace fathom::select
