// Region growing along one row of a heat map.
#include "spank/variance/analysis/spans.hpp"

#include "spank/variance/analysis/statistics.hpp"

#include <algorithm>

namespace fathom::variance {
namespace {

// The spans whose running sum of (share - growth_share) peaks: each is as long as it can be
// without taking in a part that is fast on the whole.
std::vector<Span> grow(const std::vector<float>& shares) {
    // A gap ends a span once it outweighs this many columns at full speed.
    constexpr float longest_gap = 3 * growth_share;
    std::vector<Span> spans;
    for (std::size_t begin = 0; begin < shares.size(); ++begin) {
        float sum = 0;
        float peak = 0;
        std::size_t end = begin;
        for (std::size_t index = begin; index < shares.size(); ++index) {
            sum += std::max(shares[index], 0.0F) - growth_share;
            if (sum > peak) {
                peak = sum;
                end = index + 1;
            } else if (sum <= 0 || sum < peak - longest_gap) {
                break;
            }
        }
        if (end > begin) {
            spans.push_back({begin, end});
            begin = end - 1;
        }
    }
    return spans;
}

// Noise beside a strong slowdown would otherwise stretch it.
Span trimmed(Span span, const std::vector<float>& shares) {
    std::vector<Weighted> by_loss;
    for (std::size_t index = span.begin; index < span.end; ++index) {
        by_loss.push_back({shares[index], std::max(shares[index], 0.0F)});
    }
    const float edge = quantile(std::move(by_loss), 0.5F) / 2;
    const auto trim = [&](std::size_t count, auto share_at) {
        float sum = 0;
        float lowest = 0;
        std::size_t cut = 0;
        for (std::size_t step = 0; step + 1 < count; ++step) {
            sum += share_at(step) - edge;
            cut = sum < lowest ? step + 1 : cut;
            lowest = std::min(lowest, sum);
        }
        return cut;
    };
    span.begin += trim(span.end - span.begin, [&](auto step) { return shares[span.begin + step]; });
    span.end -= trim(span.end - span.begin, [&](auto step) { return shares[span.end - 1 - step]; });
    return span;
}

} // namespace

std::vector<Span> slow_spans(const std::vector<float>& shares) {
    std::vector<Span> spans;
    for (const Span whole : grow(shares)) {
        const Span core = trimmed(whole, shares);
        spans.insert(spans.end(), {{whole.begin, core.begin}, core, {core.end, whole.end}});
    }
    std::erase_if(spans, [](Span span) { return span.begin == span.end; });
    return spans;
}

} // namespace fathom::variance
