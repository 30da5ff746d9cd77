// The changes to a pending job that its owner could make, and which of them would start it sooner.
#pragma once

#include "select/forecast/stage.hpp"
#include "select/live/plan_file.hpp"

namespace fathom::forecast {

// Fewer like jobs tell too little of what a job needs.
inline constexpr std::uint32_t likes_for_a_limit = 8;
inline constexpr std::uint32_t likes_for_fewer_nodes = 3;

struct Option {
    Variant variant;
    live::Advice advice; // without its gain
};

// Those of one kind lie together, with the smallest change first.
std::vector<Option> options_for(const Stage& stage, std::size_t role);

// The advice for each of these roles, the largest gain first. They are all tried at once, each with
// one of its options. `futures` has what the stage has played with no change.
std::vector<std::vector<live::Advice>> advise(Stage& stage, std::span<const std::size_t> roles,
                                              std::span<const Starts> futures, CpuTime each_play,
                                              CpuTime in_all);

} // namespace fathom::forecast
