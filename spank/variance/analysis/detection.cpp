// Finds the stretches in which a rank lost time.
#include "spank/variance/analysis/detection.hpp"

#include "spank/variance/analysis/spans.hpp"
#include "spank/variance/analysis/statistics.hpp"

#include <algorithm>
#include <optional>

namespace fathom::variance {
namespace {

// What a stretch must lose to be reported.
struct Threshold {
    float share;    // of its time
    double seconds; // its length
};
constexpr Threshold when_certain{0.12F, 0.25};
constexpr Threshold when_uncertain{0.13F, 0.5};

constexpr float least_loss = 0.1F; // seconds

// Slowness that may be more work is put down to the program if it comes this often, or lasts for
// this much of the run.
constexpr std::ptrdiff_t habitual_count = 3;
constexpr double habitual_share = 0.6;

bool reaches(const Slowdown& slowdown, const Job& job, Threshold threshold) {
    const double seconds = static_cast<double>(slowdown.end - slowdown.begin) * job.width;
    return seconds >= threshold.seconds - 1e-6 && slowdown.loss >= threshold.share * seconds &&
           slowdown.loss >= least_loss;
}

// Nothing if it is too slight to report.
std::optional<Slowdown> examine(const Job& job, std::size_t index, Part part, Span span) {
    const Row& row = job.rows[index];
    Slowdown slowdown{index, part, span.begin, span.end};
    for (std::size_t column = span.begin; column < span.end; ++column) {
        slowdown.loss += loss_to(part, row, row.timeline.periods[column]);
    }
    if (!reaches(slowdown, job, when_certain)) {
        return std::nullopt;
    }
    slowdown.diagnosis = diagnose(job, row, part, span.begin, span.end);
    slowdown.diagnosis.is_certain |= row.slow_throughout;
    const bool clear = slowdown.diagnosis.is_certain && part != Part::waiting;
    return clear || reaches(slowdown, job, when_uncertain) ? std::optional(slowdown) : std::nullopt;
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

std::vector<Slowdown> own_slowdowns(const Job& job, std::size_t index, Part part) {
    const Row& row = job.rows[index];
    std::vector<float> shares;
    shares.reserve(row.timeline.periods.size());
    for (const Period& period : row.timeline.periods) {
        shares.push_back(static_cast<float>(loss_to(part, row, period) / job.width));
    }
    std::vector<Slowdown> found;
    for (const Span span : slow_spans(shares)) {
        if (auto slowdown = examine(job, index, part, span)) {
            found.push_back(std::move(*slowdown));
        }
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
        // Ranks that take turns at being late all wait, hence the margin. One that is late because
        // it has other work to do shows no excess, but does not wait either.
        const float waiting = std::min(quantile(waits[column], 0.5F) - 2 * lateness[column],
                                       2 * quantile(waits[column], 0));
        shares.push_back(static_cast<float>(waiting / job.width));
    }
    return shares;
}

std::vector<Span> network_spans(const Job& job) {
    if (!job.has_all_ranks || job.ranks < 2 || job.rows.front().timeline.model == Model::threads) {
        return {};
    }
    return slow_spans(unexplained_waiting(job));
}

} // namespace

std::vector<Slowdown> detect(const Job& job) {
    const auto network = network_spans(job);
    std::vector<Slowdown> all;
    for (std::size_t index = 0; index < job.rows.size(); ++index) {
        for (const Part part : {Part::denied, Part::io, Part::blocked, Part::running}) {
            std::ranges::move(own_slowdowns(job, index, part), std::back_inserter(all));
        }
        const Row& row = job.rows[index];
        const auto in_row = [&](std::size_t column) {
            return std::clamp(column, row.offset, row.offset + row.timeline.periods.size()) -
                   row.offset;
        };
        for (const Span span : network) {
            if (auto slowdown =
                    examine(job, index, Part::waiting, {in_row(span.begin), in_row(span.end)})) {
                all.push_back(std::move(*slowdown));
            }
        }
    }
    return all;
}

} // namespace fathom::variance
