// The clocks and units that records and schedules use.
#pragma once

#include <chrono>

namespace fathom {

using Seconds = std::chrono::seconds;
using RealSeconds = std::chrono::duration<double>;
using Timestamp = std::chrono::sys_seconds;

inline Timestamp now() {
    return std::chrono::floor<Seconds>(std::chrono::system_clock::now());
}

} // namespace fathom
