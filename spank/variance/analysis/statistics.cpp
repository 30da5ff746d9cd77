// Quantiles and least squares.
#include "spank/variance/analysis/statistics.hpp"

#include <algorithm>
#include <numeric>

namespace fathom::variance {
namespace {

using Vector = std::vector<double>;

// A factor is collinear if the others leave less than this share of its variance.
constexpr double least_own_variance = 0.02;

double dot(const Vector& left, const Vector& right) {
    return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

// Takes the part along `direction` out of `vector`, and returns how many times it went in.
double remove_part(Vector& vector, const Vector& direction) {
    const double length = dot(direction, direction);
    const double times = length > 0 ? dot(vector, direction) / length : 0;
    for (std::size_t index = 0; index < vector.size(); ++index) {
        vector[index] -= times * direction[index];
    }
    return times;
}

} // namespace

float quantile(std::vector<Weighted> samples, float share) {
    std::ranges::sort(samples, {}, &Weighted::value);
    double remaining = 0;
    for (const Weighted& sample : samples) {
        remaining += double{sample.weight} * share;
    }
    for (const Weighted& sample : samples) {
        remaining -= sample.weight;
        if (remaining <= 0) {
            return sample.value;
        }
    }
    return samples.empty() ? 0 : samples.back().value;
}

// Gram-Schmidt in the order given, so that the caller decides which of two collinear factors stays.
std::vector<double> least_squares(std::span<const Vector> factors, const Vector& observations) {
    const Vector constant(observations.size(), 1);
    std::vector<Vector> basis(factors.begin(), factors.end());
    std::vector<Vector> overlap(basis.size(), Vector(basis.size()));
    Vector residual = observations;
    Vector costs(basis.size());
    for (std::size_t factor = 0; factor < basis.size(); ++factor) {
        Vector& direction = basis[factor];
        const double size = dot(direction, direction);
        remove_part(direction, constant);
        const double variance = dot(direction, direction);
        for (std::size_t earlier = 0; earlier < factor; ++earlier) {
            overlap[earlier][factor] = remove_part(direction, basis[earlier]);
        }
        if (dot(direction, direction) <= least_own_variance * variance || variance < 1e-9 * size) {
            std::ranges::fill(direction, 0);
        }
        costs[factor] = remove_part(residual, direction);
    }
    for (std::size_t factor = basis.size(); factor-- > 0;) {
        for (std::size_t earlier = 0; earlier < factor; ++earlier) {
            costs[earlier] -= overlap[earlier][factor] * costs[factor];
        }
    }
    return costs;
}

} // namespace fathom::variance
