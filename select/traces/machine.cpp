#include "select/traces/machine.hpp"

#include "common/text.hpp"
#include "select/traces/lines.hpp"
#include "select/traces/values.hpp"

#include <algorithm>

namespace fathom::select {

std::optional<ResourceId> Machine::find(std::string_view name) const {
    const auto known = std::ranges::find(resources, name, &Resource::name);
    if (known == resources.end()) {
        return std::nullopt;
    }
    return static_cast<ResourceId>(known - resources.begin());
}

Result<ResourceId> Machine::add(std::string_view name, Amount amount) {
    if (!find(name)) {
        if (resources.size() == most_resources) {
            return fail("the machine is past the limit of {} resources", most_resources);
        }
        resources.push_back({std::string(name), 0});
    }
    const ResourceId id = *find(name);
    resources[id].capacity += amount;
    if (resources[id].capacity > largest_amount) {
        return fail("{} is past the limit of {}", excerpt(name), largest_amount);
    }
    return id;
}

Status add_pools(Machine& machine, std::string_view capacity) {
    for (const std::string_view pool : split(capacity, ",")) {
        const auto [spelling, size] = split_once(pool, '=');
        const std::string name = resource_name(spelling);
        const auto amount = parse_amount(name, trim(size));
        if (name.empty() || !amount || *amount == 0) {
            return fail("{} is not a resource and an amount above 0, as in cpu=100,mem=2T",
                        excerpt(pool));
        }
        if (machine.find(name)) {
            return fail("the capacity of {} is given twice", excerpt(name));
        }
        if (const auto added = machine.add(name, *amount); !added) {
            return failure_of(added);
        }
        machine.required.push_back(name);
    }
    return {};
}

} // namespace fathom::select
