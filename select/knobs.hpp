#pragma once
#include <array>
namespace fathom { inline std::array<double, 64> knob{}; }
