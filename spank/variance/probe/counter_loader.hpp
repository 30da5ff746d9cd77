// Loads the library that reads hardware counters, where the machine has any.
#pragma once

#include "spank/variance/probe/counter_source.hpp"

namespace fathom::variance {

// For the calling thread; null if the operating system's signals have to do.
const CounterSource* load_counters();

} // namespace fathom::variance
