// A variance report in words.
#include "tools/wording/wording.hpp"

#include "common/escape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace fathom {

std::string_view name_of(Activity activity) {
    switch (activity) {
    case Activity::communication:
        return "communication";
    case Activity::io:
        return "I/O";
    default:
        return "computation";
    }
}

std::string format_span(RealSeconds length) {
    const double seconds = length.count();
    const auto in_two_units = [&](double unit, long parts, std::string_view large,
                                  std::string_view small) {
        const long count = std::lround(seconds / unit);
        return fmt::format("{} {}", count / parts, large) +
               (count % parts != 0 ? fmt::format(" {} {}", count % parts, small) : "");
    };
    if (seconds > 0 && seconds < 0.1) {
        return fmt::format("{:.2g} ms", seconds * 1000);
    }
    if (seconds < 59.95) {
        return fmt::format("{:g} s", std::round(seconds * 10) / 10);
    }
    if (seconds < 3600) {
        return in_two_units(1, 60, "min", "s");
    }
    return seconds < 86400 ? in_two_units(60, 60, "h", "min") : in_two_units(3600, 24, "d", "h");
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string step_title(const StepRecord& step) {
    std::string title =
        step.facts.step_id == batch_step
            ? "Batch script"
            : fmt::format("Step {} ({})", step_label(step.facts.step_id), step.facts.name);
    return is_profiled(step) ? title + ", " + counted(step.variance->ranks, "rank") : title;
}

std::string verdict_of(const VarianceReport& report) {
    if (!report.not_profiled.empty()) {
        return fmt::format("not profiled: {}{}", report.not_profiled,
                           report.not_profiled.ends_with('.') ? "" : ".");
    }
    const VarianceDigest sum{.observed = report.observed};
    std::string text =
        fmt::format("{:.1f}% of the time lost", sum.percent_of_observed(report.lost));
    if (report.cause.empty() || report.cause == "none") {
        text += "; nothing stands out";
    } else {
        text += ", mainly to " + report.cause;
        text += report.culprit_rank ? fmt::format(" at rank {}", *report.culprit_rank) : "";
        text += report.culprit_node.empty() ? "" : " on " + report.culprit_node;
    }
    return text + (report.partial ? " (partial profile)." : ".");
}

std::string summary_of(const JobRecord& record) {
    const auto sum = variance_of(record.steps);
    const StepRecord* step = sum ? sum->worst : nullptr;
    // Of the reasons for having no profile, that of a step of srun's says more than the script's.
    for (const StepRecord& other : record.steps) {
        step = !sum && other.variance ? &other : step;
    }
    std::string text;
    const auto add_line = [&](std::string_view line) {
        text += fmt::format("fathom: {}\n", escape_terminal(line));
    };
    if (step == nullptr) {
        add_line("No step of this job was profiled.");
        return text;
    }
    if (const auto profiled = std::ranges::count_if(record.steps, is_profiled); profiled > 1) {
        add_line(fmt::format("{:.1f}% of the time lost in {} profiled steps. The costliest:",
                             sum->percent_of_observed(sum->lost), profiled));
    }
    add_line(fmt::format("{}: {}", step_title(*step), verdict_of(*step->variance)));
    if (!step->variance->advice.empty()) {
        add_line(step->variance->advice.front());
    }
    add_line(fmt::format("For more: sfathom show {}", job_label(record.facts)));
    return text;
}

} // namespace fathom
