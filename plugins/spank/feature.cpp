// The list of the SPANK plugin's features.
#include "plugins/spank/feature.hpp"

#include <algorithm>
#include <vector>

namespace fathom::spank {
namespace {

std::vector<Feature>& registered() {
    static std::vector<Feature> list;
    return list;
}

} // namespace

Registration::Registration(const Feature& feature) {
    auto& list = registered();
    list.insert(std::ranges::upper_bound(list, feature.order, {}, &Feature::order), feature);
}

std::span<const Feature> features() {
    return registered();
}

} // namespace fathom::spank
