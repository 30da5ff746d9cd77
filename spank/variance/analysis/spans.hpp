// Region growing along one row of a heat map.
#pragma once

#include <vector>

namespace fathom::variance {

// A span grows over the columns that lose more than this share, and over short gaps.
inline constexpr float growth_share = 0.09F;

struct Span {
    std::size_t begin;
    std::size_t end;
};

// `shares` has the share of each column that was lost.
std::vector<Span> slow_spans(const std::vector<float>& shares);

} // namespace fathom::variance
