#include "select/site/inventory.hpp"

#include "common/text.hpp"
#include "select/text/lines.hpp"
#include "select/text/values.hpp"

namespace fathom::select {
namespace {

Amount held_by(const Node& node, ResourceId resource) {
    return resource < node.capacity.size() ? node.capacity[resource] : 0;
}

// Where nodes differ, the most that any has.
Amount for_each_gpu(const Site& site, ResourceId gpu, ResourceId part) {
    const auto ratio = [](Amount parts, Amount gpus) {
        return gpus > 0 ? std::min<Amount>((parts + gpus - 1) / gpus, UINT16_MAX) : 0;
    };
    Amount most =
        site.nodes.empty() ? ratio(site.resources[part].capacity, site.resources[gpu].capacity) : 0;
    for (const Node& node : site.nodes) {
        most = std::max(most, ratio(held_by(node, part), held_by(node, gpu)));
    }
    return most;
}

} // namespace

std::optional<ResourceId> find_resource(const Site& site, std::string_view name) {
    const ResourceId id = position_of(site.resources, name);
    return id == none ? std::nullopt : std::optional(id);
}

Status grow_resource(Resource& resource, Amount amount) {
    resource.capacity += amount;
    if (resource.capacity > largest_amount) {
        return fail("{} is past the limit of {}", excerpt(resource.name), largest_amount);
    }
    return {};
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
    return grow_resource(site.resources[id], amount).map([&] { return id; });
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

Status add_gpu_parts(Site& site) {
    const auto gpu = find_resource(site, "gpu");
    if (!gpu || site.resources[*gpu].capacity > UINT32_MAX || find_resource(site, gpu_part)) {
        return {};
    }
    Amount finest = 0;
    for (const std::string_view name : {"shard", "mps"}) {
        const auto part = find_resource(site, name);
        if (const Amount count = part ? for_each_gpu(site, *gpu, *part) : 0; count > 0) {
            site.gpu_parts.push_back({*part, count});
            finest = std::max(finest, count);
        }
    }
    if (finest == 0) {
        return {};
    }
    for (Need& part : site.gpu_parts) {
        part.amount = finest / part.amount;
    }
    site.gpu_parts.push_back({*gpu, finest});
    return add_resource(site, gpu_part, finest * site.resources[*gpu].capacity)
        .map([&](ResourceId id) {
            for (Node& node : site.nodes) {
                node.capacity.resize(site.resources.size());
                node.capacity[id] = finest * node.capacity[*gpu];
            }
        });
}

void leave_out(Site& site, std::string setting) {
    constexpr std::size_t most_named = 200;
    const auto is_same = [&](const std::string& named) {
        return equal_ignoring_case(named, setting);
    };
    if (site.unmodelled.size() <= most_named && std::ranges::none_of(site.unmodelled, is_same)) {
        site.unmodelled.push_back(site.unmodelled.size() < most_named ? std::move(setting)
                                                                      : "yet others");
    }
}

} // namespace fathom::select
