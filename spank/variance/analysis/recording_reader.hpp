// Reads a file of the probe, which the job may have filled with anything.
#pragma once

#include "common/error.hpp"
#include "spank/variance/recording.hpp"

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace fathom::variance {

// In the result every index is in range, every sum is finite and not negative, intervals follow
// one another, and paths end. A thread that was caught while merging intervals has none.
Result<std::unique_ptr<Recording>> read_recording(std::string_view bytes);

std::span<const Track> tracks_of(const Recording& recording);
std::span<const Series> series_of(const Recording& recording);

// "liblammps.so.0+0x4a21f0", which is the same in every process. Empty for an unknown site.
std::string address_of(const Recording& recording, Site site);

} // namespace fathom::variance
