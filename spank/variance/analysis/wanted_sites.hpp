// The call sites that are to be named when a step ends, as lines of text. Those of ended programs
// wait in a file beside the step's folder, since their recordings are gone by then.
#pragma once

#include "common/spool/step_folder.hpp"
#include "spank/variance/analysis/recording_reader.hpp"

#include <set>

namespace fathom::variance {

struct WantedSite {
    std::string path;
    std::int64_t size = 0; // of that file, and the time of its last change
    std::int64_t modified = 0;
    std::uint32_t offset = 0;

    auto operator<=>(const WantedSite&) const = default;
};

std::set<WantedSite> sites_of(const Program& program);

// In fathomd, before the program's file is removed. Sites that find no room keep their addresses.
void leave_sites(const StepFolder& folder, const Program& program);

std::set<WantedSite> sites_left(const Path& folder);

} // namespace fathom::variance
