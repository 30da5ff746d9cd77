// Quantiles and least squares.
#pragma once

#include <span>
#include <vector>

namespace fathom::variance {

struct Weighted {
    float value;
    float weight = 1;
};

// The smallest value with at least that share of the weight at or below it; 0 for no samples.
float quantile(std::vector<Weighted> samples, float share);

// The cost of one unit of each factor that, with a constant, best explains the observations. A
// factor that is nearly a mix of the constant and earlier factors is dropped, and costs 0.
std::vector<double> least_squares(std::span<const std::vector<double>> factors,
                                  const std::vector<double>& observations);

} // namespace fathom::variance
