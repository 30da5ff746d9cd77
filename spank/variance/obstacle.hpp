// What can keep the probe out of a program. Whoever meets an obstacle leaves an empty file of its
// name in the step's folder, so that the report can give the reason.
#pragma once

#include <array>

namespace fathom::variance {

struct Obstacle {
    const char* name;
    const char* reason;
};

inline constexpr Obstacle no_room{
    "room", "the probe could not reserve 3 MB for a rank: the spool is full, or ulimit -f too low"};
inline constexpr Obstacle too_many_programs{
    "many", "a rank ran more programs in one step than the probe keeps files for"};
inline constexpr Obstacle container{"container",
                                    "the program ran in a container without Fathom's library"};
inline constexpr Obstacle foreign_program{"foreign", "the program is not a 64-bit program"};
inline constexpr Obstacle static_program{
    "static", "the program is linked statically, so no library can be loaded into it"};

inline constexpr std::array obstacles{&no_room, &too_many_programs, &container, &foreign_program,
                                      &static_program};

} // namespace fathom::variance
