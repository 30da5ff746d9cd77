// From an event's name to the numbers that the kernel knows it by.
#pragma once

#include "spank/variance/counters/plan.hpp"

#include <string>
#include <vector>

namespace fathom::variance {

// The kernel's events whose weighted sum is `scale` times a native event or a preset of PAPI's.
// None if this processor has no such event. Their stage and quantity are left to the caller.
std::vector<PlannedEvent> encode_event(const std::string& name, float scale);

} // namespace fathom::variance
