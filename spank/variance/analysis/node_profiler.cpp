// Builds a node's profile from the recordings of its processes.
#include "spank/variance/analysis/node_profiler.hpp"

#include "common/text.hpp"
#include "spank/variance/analysis/timeline.hpp"
#include "spank/variance/obstacle.hpp"

namespace fathom::variance {
namespace {

constexpr std::size_t max_sites = 4096;
constexpr std::size_t longest_name = 200;

std::uint16_t index_of(const std::string& site, NodeProfile& profile, SiteIndexes& indexes) {
    if (const auto known = indexes.find(site); known != indexes.end()) {
        return known->second;
    }
    if (site.empty() || profile.sites.size() >= max_sites) {
        return 0;
    }
    const auto index = static_cast<std::uint16_t>(profile.sites.size());
    indexes[site] = index;
    profile.sites.push_back(site);
    return index;
}

} // namespace

NodeProfile profile_of(const Program& program, const Places& places) {
    NodeProfile profile;
    SiteIndexes indexes;
    auto timeline = make_timeline(program, [&](const Series& series, bool computation) {
        const std::string previous = computation ? address_of(program, series.from) : "";
        return index_of(previous + separator + address_of(program, series.to), profile, indexes);
    });
    if (program.met_filter != 0 && program.finished == 0) {
        profile.incomplete = true;
        profile.reasons.push_back(
            fmt::format("{} ({})", seccomp_filter.reason, plain(program.program.data())));
    }
    if (!timeline) {
        if (program.magic != 0 && profile.reasons.empty()) {
            profile.reasons.push_back(fmt::format(
                "a program ended too soon to be timed, or its threads hardly computed ({})",
                plain(program.program.data())));
        }
        return profile;
    }
    // Only the ends of the set are known, and no core has more than 8 hardware threads.
    const std::int32_t core = places.core_of(program.first_allowed_cpu);
    const bool one_cpu = program.allowed_cpus == 1;
    if (one_cpu ||
        (program.allowed_cpus <= 8 && core == places.core_of(program.last_allowed_cpu))) {
        timeline->only_core = core;
    }
    for (const Period& period : timeline->periods) {
        if (!profile.places.contains(period.cpu)) {
            profile.places[period.cpu] = places.name_of(period.cpu);
        }
    }
    profile.timelines.push_back(std::move(*timeline));
    return profile;
}

NodeProfiler::NodeProfiler(NodeProfile& profile, std::string_view site_names) : profile_(profile) {
    for (const auto line : split(site_names, "\n")) {
        names_.emplace(split_once(line, '\t'));
    }
}

void NodeProfiler::add(const NodeProfile& part) {
    std::vector<std::uint16_t> indexes;
    for (const std::string& addresses : part.sites) {
        const auto [from, to] = split_once(addresses, separator);
        const std::string previous = name_of(from);
        const std::string call = name_of(to);
        const bool one_place = previous.empty() || previous == call;
        indexes.push_back(index_of(one_place ? call : fmt::format("{} to {}", previous, call),
                                   profile_, indexes_));
    }
    for (const Timeline& timeline : part.timelines) {
        for (Period& period : profile_.timelines.emplace_back(timeline).periods) {
            period.site = indexes[period.site];
        }
    }
    profile_.places.insert(part.places.begin(), part.places.end());
}

std::string NodeProfiler::name_of(std::string_view address) const {
    const auto known = names_.find(address);
    return std::string(known != names_.end() ? known->second : address).substr(0, longest_name);
}

} // namespace fathom::variance
