#include "tools/sfathom/replay/charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fathom::cli {
namespace {

constexpr std::size_t points = 80;
constexpr double plot_left = 52;
constexpr double plot_width = 440;
constexpr double plot_bottom = 250;
constexpr double plot_height = 240;

// Values at even steps from the left edge to the right.
using Curve = std::vector<double>;

struct Tick {
    double place = 0; // from 0 to 1
    std::string label;
};

struct Axis {
    double end = 1;
    std::vector<Tick> ticks;
};

// From 0 to `end`, with ticks 1, 2 or 5 times a power of ten apart.
Axis even_axis(double end, std::string_view unit) {
    Axis axis{std::max(end, 1e-3), {}};
    const double power = std::pow(10, std::floor(std::log10(axis.end / 3)));
    const double steps = axis.end / 3 / power;
    const double step = power * (steps >= 5 ? 5 : (steps >= 2 ? 2 : 1));
    for (int count = 0; count * step <= axis.end; ++count) {
        axis.ticks.push_back({count * step / axis.end, fmt::format("{:g}{}", count * step, unit)});
    }
    return axis;
}

std::string chart(std::string_view title, const std::vector<Tick>& across,
                  const std::vector<Curve>& curves, std::string_view unit) {
    double highest = 1;
    for (const Curve& curve : curves) {
        highest = std::max(highest, std::ranges::max(curve));
    }
    const Axis up = even_axis(highest, unit);
    std::string svg = fmt::format(
        R"(<section><h2>{0}</h2><svg viewBox="0 0 520 275" role="img" aria-label="{0}">)", title);
    for (const Tick& tick : across) {
        svg += fmt::format(R"(<line x1="{0:.1f}" x2="{0:.1f}" y1="{1}" y2="{2}"/>)"
                           R"(<text x="{0:.1f}" y="{2}" dy="18" text-anchor="middle">{3}</text>)",
                           plot_left + tick.place * plot_width, plot_bottom - plot_height,
                           plot_bottom, tick.label);
    }
    for (const Tick& tick : up.ticks) {
        svg += fmt::format(
            R"(<line y1="{0:.1f}" y2="{0:.1f}" x1="{1}" x2="{2}"/>)"
            R"(<text y="{0:.1f}" x="{1}" dx="-6" dy="4" text-anchor="end">{3}</text>)",
            plot_bottom - tick.place * plot_height, plot_left, plot_left + plot_width, tick.label);
    }
    for (std::size_t outcome = 0; outcome < curves.size(); ++outcome) {
        svg += fmt::format("\n<polyline class=\"p{}\" points=\"", outcome % inks);
        for (std::size_t point = 0; point < points; ++point) {
            svg += fmt::format("{:.1f},{:.1f} ", plot_left + plot_width * point / (points - 1),
                               plot_bottom - plot_height * curves[outcome][point] / up.end);
        }
        svg += "\"/>";
    }
    return svg + "</svg></section>\n";
}

} // namespace

std::string wait_chart(std::span<const Outcome> outcomes) {
    constexpr std::pair<double, const char*> marks[] = {
        {1, "1 s"},       {60, "1 min"},      {600, "10 min"},     {3600, "1 h"},
        {86400, "1 day"}, {604800, "1 week"}, {7776000, "90 days"}};
    double longest = 60;
    for (const Outcome& outcome : outcomes) {
        longest = std::max(longest, RealSeconds(outcome.figures.all.longest).count());
    }
    const auto place_of = [&](double seconds) { return std::log(seconds) / std::log(longest); };
    std::vector<Tick> ticks;
    for (const auto& [seconds, label] : marks) {
        if (seconds <= longest) {
            ticks.push_back({place_of(seconds), label});
        }
    }
    std::vector<Curve> curves;
    for (const Outcome& outcome : outcomes) {
        Curve& curve = curves.emplace_back(points);
        const std::vector<simulation::Fate> fates = fates_of(*outcome.workload, outcome.history);
        for (const select::PastJob& past : outcome.workload->jobs) {
            const RealSeconds wait = fates[past.job.id].wait;
            if (simulation::counts_wait(past) && wait.count() > 1) {
                const double last_passed = std::ceil(place_of(wait.count()) * (points - 1)) - 1;
                curve[static_cast<std::size_t>(last_passed)] += 100.0 / outcome.figures.all.jobs;
            }
        }
        std::partial_sum(curve.rbegin(), curve.rend(), curve.rbegin());
    }
    return chart("Jobs that waited longer than", ticks, curves, "%");
}

std::string queue_chart(std::span<const Outcome> outcomes) {
    const Timestamp first = outcomes.front().workload->first_moment();
    const RealSeconds span = std::max(span_of(*outcomes.front().workload), Seconds(1));
    const auto place_of = [&](Timestamp time) {
        return std::clamp((time - first) / span, 0.0, 1.0) * points;
    };
    std::vector<Curve> curves;
    for (const Outcome& outcome : outcomes) {
        Curve& curve = curves.emplace_back(points);
        for (const select::PastJob& past : outcome.workload->jobs) {
            const double from = place_of(past.job.eligible);
            const double to = place_of(outcome.history.starts[past.job.id]);
            for (auto point = static_cast<std::size_t>(from); point < to; ++point) {
                curve[point] += std::min<double>(to, point + 1) - std::max<double>(from, point);
            }
        }
    }
    const bool in_days = span >= std::chrono::days(3);
    const Axis time = in_days ? even_axis(span / std::chrono::days(1), " d")
                              : even_axis(span / std::chrono::hours(1), " h");
    return chart("Jobs waiting, over time", time.ticks, curves, "");
}

} // namespace fathom::cli
