// Finding a site's parts by name, and adding to its resources.
#pragma once

#include "common/error.hpp"
#include "select/site/site.hpp"

namespace fathom::select {

inline constexpr std::size_t most_resources = 256;
inline constexpr std::size_t most_qos = 4096;

// Where the part of this name is in its list, or `none`.
template <typename Part>
std::uint32_t position_of(const std::vector<Part>& parts, std::string_view name) {
    const auto part = std::ranges::find(parts, name, &Part::name);
    return part == parts.end() ? none : static_cast<std::uint32_t>(part - parts.begin());
}

std::optional<ResourceId> find_resource(const Site& site, std::string_view name);

Status grow_resource(Resource& resource, Amount amount);

// Adds to a resource's capacity, and first the resource itself if it is new.
Result<ResourceId> add_resource(Site& site, std::string_view name, Amount amount);

// Adds the pools in "cpu=100,bb=700".
Status add_pools(Site& site, std::string_view capacity);

// Where GPUs are shared out as shards or by MPS, adds the resource that ties those to them.
Status add_gpu_parts(Site& site);

// Names a setting as not modelled, once.
void leave_out(Site& site, std::string setting);

} // namespace fathom::select
