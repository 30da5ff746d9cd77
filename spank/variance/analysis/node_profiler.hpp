// Builds a node's profile from the recordings of its processes.
#pragma once

#include "spank/variance/analysis/places.hpp"
#include "spank/variance/analysis/profile.hpp"
#include "spank/variance/recording.hpp"

namespace fathom::variance {

class NodeProfiler {
public:
    // `site_names` has a line for each known call site: its address, a tab and its name.
    NodeProfiler(NodeProfile& profile, const Places& places, std::string_view site_names);

    // Takes what read_recording gave.
    void add(const Recording& recording);

private:
    [[nodiscard]] std::string name_of(const Recording& recording, Site site) const;
    std::uint16_t index_of(const std::string& site);

    NodeProfile& profile_;
    const Places& places_;
    std::map<std::string, std::string, std::less<>> names_;
    std::map<std::string, std::uint16_t> indexes_;
};

} // namespace fathom::variance
