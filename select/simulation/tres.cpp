// Slurm's types of trackable resources, which a site's resources do not spell out.
#include "select/simulation/tres.hpp"

namespace fathom::simulation {
namespace {

TresType tres_type_of(const select::Site& site, select::ResourceId resource) {
    const std::string& name = site.resources[resource].name;
    if (name == "cpu") {
        return TresType::cpu;
    }
    if (name == "mem") {
        return TresType::memory;
    }
    if (name == "node") {
        return TresType::node;
    }
    if (name == "bb") {
        return TresType::burst_buffer;
    }
    const bool is_on_nodes = std::ranges::any_of(site.nodes, [&](const select::Node& node) {
        return resource < node.capacity.size() && node.capacity[resource] > 0;
    });
    return is_on_nodes || (site.nodes.empty() && name == "gpu") ? TresType::gres
                                                                : TresType::license;
}

} // namespace

std::vector<TresType> tres_types(const select::Site& site) {
    std::vector<TresType> types;
    types.reserve(site.resources.size());
    for (select::ResourceId resource = 0; resource < site.resources.size(); ++resource) {
        types.push_back(tres_type_of(site, resource));
    }
    return types;
}

} // namespace fathom::simulation
