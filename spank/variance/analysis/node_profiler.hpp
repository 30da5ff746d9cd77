// Builds a node's profile from the recordings of its processes.
#pragma once

#include "spank/variance/analysis/places.hpp"
#include "spank/variance/analysis/profile.hpp"
#include "spank/variance/analysis/recording_reader.hpp"

namespace fathom::variance {

using SiteIndexes = std::map<std::string, std::uint16_t>;

// A profile of one process, whose call sites are still addresses.
NodeProfile profile_of(const Program& program, const Places& places);

class NodeProfiler {
public:
    // `site_names` has a line for each known call site: its address, a tab and its name.
    NodeProfiler(NodeProfile& profile, std::string_view site_names);

    // Takes the timelines that profile_of gave, and names their sites.
    void add(const NodeProfile& part);

private:
    [[nodiscard]] std::string name_of(std::string_view address) const;

    NodeProfile& profile_;
    std::map<std::string, std::string, std::less<>> names_;
    SiteIndexes indexes_;
};

} // namespace fathom::variance
