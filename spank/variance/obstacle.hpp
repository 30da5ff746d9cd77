// What can keep the probe out of a program. Whoever meets an obstacle leaves an empty file of its
// name in the step's folder, so that the report can give the reason.
#pragma once

#include "spank/preload/obstacle.hpp"

#include <array>

namespace fathom::variance {

using preload::Obstacle;

inline constexpr Obstacle no_room{
    "room", "the probe could not reserve 3 MB for a rank: the spool is full, or ulimit -f too low"};
inline constexpr Obstacle too_many_programs{
    "many", "a rank ran more programs in one step than the probe keeps files for"};
inline constexpr Obstacle unwatched_calls{
    "unwatched",
    "some calls could not be watched safely, and count as computation: those through a "
    "pointer to an MPI or OpenMP function, or from libraries opened with dlmopen"};

inline constexpr std::array obstacles{&unwatched_calls,          &no_room,
                                      &too_many_programs,        &preload::container,
                                      &preload::foreign_program, &preload::static_program};

} // namespace fathom::variance
