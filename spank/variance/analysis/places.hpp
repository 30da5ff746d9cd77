// Where a CPU is in its node, according to hwloc.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fathom::variance {

class Places {
public:
    // This machine, or one in hwloc's synthetic form, such as "package:2 core:4 pu:2".
    explicit Places(const char* synthetic = nullptr);

    // "socket 0, core 3", counted as lstopo does.
    [[nodiscard]] std::string name_of(std::uint32_t cpu) const;

    // The core's number in the node; -1 if unknown.
    [[nodiscard]] std::int32_t core_of(std::uint32_t cpu) const;

private:
    struct Place {
        std::int32_t socket = -1;
        std::int32_t core = -1;
    };

    std::vector<Place> by_cpu_;
};

} // namespace fathom::variance
