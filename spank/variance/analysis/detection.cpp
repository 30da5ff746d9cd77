// Finds the stretches in which a rank lost time.
#include "spank/variance/analysis/detection.hpp"

#include "spank/variance/analysis/statistics.hpp"

#include <algorithm>

namespace fathom::variance {
namespace {

// A stretch grows over the columns that lose more than this share, and over short gaps.
constexpr float growth_share = 0.09F;

// What a stretch must lose to be reported.
struct Threshold {
    float share;    // of its time
    double seconds; // its length
};
constexpr Threshold when_certain{0.12F, 0.25};
constexpr Threshold when_uncertain{0.15F, 0.5};

// Slowness that may be more work is put down to the program if it comes this often, or lasts for
// this much of the run.
constexpr std::ptrdiff_t habitual_count = 3;
constexpr double habitual_share = 0.6;

struct Span {
    std::size_t begin;
    std::size_t end;
};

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

bool reaches(const Slowdown& slowdown, const Job& job, Threshold threshold) {
    const double seconds = static_cast<double>(slowdown.end - slowdown.begin) * job.width;
    return seconds >= threshold.seconds - 1e-6 && slowdown.loss >= threshold.share * seconds;
}

Slowdown measured(Slowdown slowdown, const Row& row) {
    for (std::size_t index = slowdown.begin; index < slowdown.end; ++index) {
        slowdown.loss += slowdown.loss_in(row.timeline.periods[index]);
    }
    return slowdown;
}

// Whether the rank ran at its usual speed both before and after. A change that stays is more
// likely a new phase of the program.
bool is_passing(const Slowdown& slowdown, const Row& row) {
    const auto is_usual = [](const Period& period) {
        return period[Judged::covered] > period[Measure::wall] / 2 &&
               period.own_loss() < growth_share * period[Measure::wall];
    };
    const std::span periods = row.timeline.periods;
    return std::ranges::count_if(periods.first(slowdown.begin), is_usual) >= 2 &&
           std::ranges::count_if(periods.subspan(slowdown.end), is_usual) >= 2 &&
           static_cast<double>(slowdown.end - slowdown.begin) <
               habitual_share * static_cast<double>(periods.size());
}

std::vector<Slowdown> own_slowdowns(const Job& job, std::size_t index) {
    const Row& row = job.rows[index];
    std::vector<float> shares;
    shares.reserve(row.timeline.periods.size());
    for (const Period& period : row.timeline.periods) {
        shares.push_back(static_cast<float>(period.own_loss() / job.width));
    }
    std::vector<Slowdown> found;
    const auto consider = [&](Span span) {
        Slowdown slowdown = measured({index, span.begin, span.end}, row);
        if (reaches(slowdown, job, when_certain)) {
            slowdown.diagnosis = diagnose(job, row, span.begin, span.end, slowdown.loss);
            slowdown.diagnosis.is_certain |= row.slow_throughout;
            if (slowdown.diagnosis.is_certain || reaches(slowdown, job, when_uncertain)) {
                found.push_back(std::move(slowdown));
            }
        }
    };
    for (const Span whole : grow(shares)) {
        const Span core = trimmed(whole, shares);
        consider({whole.begin, core.begin});
        consider(core);
        consider({core.end, whole.end});
    }
    const auto is_uncertain = [](const Slowdown& one) { return !one.diagnosis.is_certain; };
    const bool habitual = std::ranges::count_if(found, is_uncertain) >= habitual_count;
    std::erase_if(found, [&](const Slowdown& one) {
        return is_uncertain(one) && (habitual || !is_passing(one, row));
    });
    return found;
}

// For each column, the share that the median rank spent waiting longer than any rank was late.
std::vector<float> unexplained_waiting(const Job& job) {
    std::vector<std::vector<Weighted>> waits(job.columns);
    std::vector<float> lateness(job.columns);
    for (const Row& row : job.rows) {
        for (std::size_t index = 0; index < row.timeline.periods.size(); ++index) {
            const Period& period = row.timeline.periods[index];
            const float late =
                std::max(period[Judged::computation_excess] + period[Judged::io_excess],
                         period[Measure::denied]) +
                period[Measure::wall] - period[Judged::covered];
            lateness[row.offset + index] = std::max(lateness[row.offset + index], late);
            waits[row.offset + index].push_back({period[Judged::communication_excess]});
        }
    }
    std::vector<float> shares;
    for (std::size_t column = 0; column < job.columns; ++column) {
        // Ranks that take turns at being late all wait, hence the margin.
        const float waiting = quantile(std::move(waits[column]), 0.5F) - 2 * lateness[column];
        shares.push_back(static_cast<float>(waiting / job.width));
    }
    return shares;
}

std::vector<Span> network_spans(const Job& job) {
    if (!job.has_all_ranks || job.ranks < 2 || job.rows.front().timeline.model == Model::threads) {
        return {};
    }
    const auto shares = unexplained_waiting(job);
    auto spans = grow(shares);
    for (Span& span : spans) {
        span = trimmed(span, shares);
    }
    return spans;
}

} // namespace

std::vector<Slowdown> detect(const Job& job) {
    const auto network = network_spans(job);
    std::vector<Slowdown> all;
    for (std::size_t index = 0; index < job.rows.size(); ++index) {
        std::ranges::move(own_slowdowns(job, index), std::back_inserter(all));
        const Row& row = job.rows[index];
        const auto in_row = [&](std::size_t column) {
            return std::clamp(column, row.offset, row.offset + row.timeline.periods.size()) -
                   row.offset;
        };
        for (const Span span : network) {
            const Diagnosis diagnosis{std::string(network_cause),
                                      "communication took longer although no rank was late"};
            auto slowdown = measured({index, in_row(span.begin), in_row(span.end), diagnosis}, row);
            if (reaches(slowdown, job, when_uncertain)) {
                all.push_back(std::move(slowdown));
            }
        }
    }
    return all;
}

} // namespace fathom::variance
