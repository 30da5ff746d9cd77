#include "tools/sfathom/replay/comparison.hpp"

#include "common/escape.hpp"
#include "common/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace fathom::cli {
namespace {

using simulation::Figures;
using simulation::Waits;

constexpr std::size_t most_users = 10;
constexpr std::size_t most_groups = 20;

template <typename Read>
Measure measure(std::string label, Unit unit, std::span<const Outcome> outcomes, Read read) {
    Measure measure{std::move(label), unit, {}};
    for (const Outcome& outcome : outcomes) {
        measure.values.push_back(static_cast<double>(read(outcome.figures)));
    }
    return measure;
}

// Every outcome has the same groups in the same order, since they depend on the workload alone.
Section by_group(std::string title, std::span<const Outcome> outcomes,
                 std::vector<Waits> Figures::*groups, std::size_t most) {
    Section section{std::move(title), {}};
    const std::vector<Waits>& first = outcomes.front().figures.*groups;
    for (std::size_t group = 0; group < std::min(first.size(), most); ++group) {
        section.measures.push_back(measure(
            fmt::format("{}: {} jobs", first[group].label, first[group].jobs), Unit::duration,
            outcomes, [&](const Figures& of) { return (of.*groups)[group].mean.count(); }));
    }
    return section;
}

} // namespace

Result<Outcome> outcome_of(const select::Workload& workload, Result<simulation::History> history,
                           const std::string& name) {
    return history.map([&](simulation::History& replayed) {
        Figures figures = figures_of(workload, replayed);
        return Outcome{name, std::move(replayed), std::move(figures)};
    });
}

std::vector<select::ResourceId> used_resources(const select::Workload& workload) {
    std::vector<bool> is_used(workload.site.resources.size());
    for (const select::PastJob& past : workload.jobs) {
        for (const select::Need& need : past.job.demand) {
            is_used[need.resource] = true;
        }
    }
    std::vector<select::ResourceId> used;
    for (select::ResourceId id = 0; id < is_used.size(); ++id) {
        if (is_used[id]) {
            used.push_back(id);
        }
    }
    return used;
}

std::vector<Section> summary_of(const select::Workload& workload,
                                std::span<const Outcome> outcomes) {
    Section waits{"Wait", {}};
    const auto add = [&](const char* label, Unit unit, double (*read)(const Figures&)) {
        waits.measures.push_back(measure(label, unit, outcomes, read));
    };
    const auto duration = Unit::duration;
    add("Mean", duration, [](const Figures& of) { return of.all.mean.count(); });
    add("Mean in seconds", Unit::number, [](const Figures& of) { return of.all.mean.count(); });
    add("Median", duration, [](const Figures& of) { return 1.0 * of.all.median.count(); });
    add("95th percentile", duration, [](const Figures& of) { return 1.0 * of.all.p95.count(); });
    add("99th percentile", duration, [](const Figures& of) { return 1.0 * of.all.p99.count(); });
    add("Longest", duration, [](const Figures& of) { return 1.0 * of.all.longest.count(); });
    add("Mean of the widest 1%", duration,
        [](const Figures& of) { return of.widest_wait.count(); });
    add("Mean weighted by area", duration,
        [](const Figures& of) { return of.wait_by_area.count(); });
    add("Mean bounded slowdown", Unit::number, [](const Figures& of) { return of.all.slowdown; });
    if (workload.site.preemption.type != select::PreemptType::none) {
        add("Preemptions", Unit::count, [](const Figures& of) { return 1.0 * of.all.preemptions; });
    }

    Section utilisation{"Utilisation", {}};
    for (const select::ResourceId id : used_resources(workload)) {
        utilisation.measures.push_back(
            measure(workload.site.resources[id].name, Unit::percent, outcomes,
                    [&](const Figures& of) { return of.utilisation[id]; }));
    }
    return {waits, utilisation};
}

std::vector<Section> groups_of(std::span<const Outcome> outcomes, bool has_accounts) {
    std::vector<Section> sections;
    for (const auto& [title, groups] : {std::pair("Mean wait by account", &Figures::by_account),
                                        std::pair("Mean wait by partition", &Figures::by_partition),
                                        std::pair("Mean wait by QOS", &Figures::by_qos)}) {
        const std::size_t count = (outcomes.front().figures.*groups).size();
        if (count > 1 && (has_accounts || groups != &Figures::by_account)) {
            const std::string cut =
                count > most_groups ? fmt::format(", busiest {}", most_groups) : "";
            sections.push_back(by_group(title + cut, outcomes, groups, most_groups));
        }
    }
    return sections;
}

std::vector<Section> breakdown_of(std::span<const Outcome> outcomes) {
    return {by_group("Mean wait by share of the machine", outcomes, &Figures::by_size, SIZE_MAX),
            by_group("Mean wait of the busiest users", outcomes, &Figures::by_user, most_users)};
}

std::string value_text(const Measure& measure, std::size_t outcome) {
    const double value = measure.values[outcome];
    if (measure.unit == Unit::duration) {
        return format_duration(Seconds(std::llround(value)));
    }
    return measure.unit == Unit::percent
               ? fmt::format("{:.1f}%", 100 * value)
               : fmt::format("{:.{}f}", value, measure.unit == Unit::count ? 0 : 1);
}

std::string ratio_text(const Measure& measure, std::size_t outcome) {
    const double baseline = measure.values.front();
    if (outcome == 0 || measure.unit == Unit::percent || baseline < 1) {
        return "";
    }
    const double ratio = measure.values[outcome] / baseline;
    return ratio < 99.5 ? fmt::format("{:.{}f}x", ratio, ratio < 9.995 ? 2 : 0) : ">99x";
}

std::string format_sections(std::span<const Section> sections, std::span<const Outcome> outcomes) {
    std::size_t width = 0;
    for (const Section& section : sections) {
        width = std::max(width, section.title.size());
        for (const Measure& measure : section.measures) {
            width = std::max(width, measure.label.size() + 2);
        }
    }
    std::string text;
    const auto add_row = [&](const std::string& label, auto value, auto ratio) {
        text += fmt::format("{:{}}", label, width);
        for (std::size_t outcome = 0; outcome < outcomes.size(); ++outcome) {
            text += fmt::format(" {:>12}{:>{}}", value(outcome), ratio(outcome), outcome ? 6 : 0);
        }
        text.resize(text.find_last_not_of(' ') + 1);
        text += '\n';
    };
    for (const Section& section : sections) {
        text += '\n';
        add_row(
            section.title, [&](std::size_t outcome) { return outcomes[outcome].policy; },
            [](std::size_t) { return ""; });
        for (const Measure& measure : section.measures) {
            add_row(
                "  " + escape_terminal(measure.label),
                [&](std::size_t outcome) { return value_text(measure, outcome); },
                [&](std::size_t outcome) { return ratio_text(measure, outcome); });
        }
    }
    return text;
}

} // namespace fathom::cli
