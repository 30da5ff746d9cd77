// Builds a node's profile from the recordings of its processes.
#include "spank/variance/analysis/node_profiler.hpp"

#include "common/text.hpp"
#include "spank/variance/analysis/recording_reader.hpp"
#include "spank/variance/analysis/timeline.hpp"

namespace fathom::variance {
namespace {

constexpr std::size_t max_sites = 4096;
constexpr std::size_t longest_name = 200;

} // namespace

NodeProfiler::NodeProfiler(NodeProfile& profile, const Places& places, std::string_view site_names)
    : profile_(profile), places_(places) {
    for (const auto line : split(site_names, "\n")) {
        names_.emplace(split_once(line, '\t'));
    }
}

void NodeProfiler::add(const Recording& recording) {
    auto timeline = make_timeline(recording, [&](const Series& series, bool computation) {
        const std::string call = name_of(recording, series.to);
        const std::string previous = computation ? name_of(recording, series.from) : "";
        const bool one_place = previous.empty() || previous == call;
        return index_of(one_place ? call : fmt::format("{} to {}", previous, call));
    });
    if (!timeline) {
        return;
    }
    // Only the ends of the set are known, and no core has more than 8 hardware threads.
    const std::int32_t core = places_.core_of(recording.first_allowed_cpu);
    const bool one_cpu = recording.allowed_cpus == 1;
    if (one_cpu ||
        (recording.allowed_cpus <= 8 && core == places_.core_of(recording.last_allowed_cpu))) {
        timeline->only_core = core;
    }
    for (const Period& period : timeline->periods) {
        if (!profile_.places.contains(period.cpu)) {
            profile_.places[period.cpu] = places_.name_of(period.cpu);
        }
    }
    profile_.timelines.push_back(std::move(*timeline));
}

std::string NodeProfiler::name_of(const Recording& recording, Site site) const {
    const std::string address = address_of(recording, site);
    const auto known = names_.find(address);
    return (known != names_.end() ? known->second : address).substr(0, longest_name);
}

std::uint16_t NodeProfiler::index_of(const std::string& site) {
    if (const auto known = indexes_.find(site); known != indexes_.end()) {
        return known->second;
    }
    if (profile_.sites.size() >= max_sites) {
        return 0;
    }
    const auto index = static_cast<std::uint16_t>(profile_.sites.size());
    indexes_[site] = index;
    profile_.sites.push_back(site);
    return index;
}

} // namespace fathom::variance
