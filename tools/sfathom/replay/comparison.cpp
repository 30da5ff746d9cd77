#include "tools/sfathom/replay/comparison.hpp"

#include "common/escape.hpp"
#include "common/text.hpp"
#include "select/site/inventory.hpp"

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

Section by_group(std::string title, std::span<const Outcome> outcomes, Groups groups,
                 std::size_t most) {
    Section section{std::move(title), {}};
    const std::vector<Waits>& first = outcomes.front().figures.*groups;
    for (const Waits& group : std::span(first).first(std::min(first.size(), most))) {
        section.measures.push_back(mean_wait_of(group, groups, outcomes));
    }
    return section;
}

Section utilisation_of(std::span<const Outcome> outcomes) {
    Section section{"Utilisation", {}};
    const select::Workload& workload = *outcomes.front().workload;
    for (const select::ResourceId id : used_resources(workload)) {
        Measure& row =
            section.measures.emplace_back(Measure{workload.site.resources[id].name, Unit::percent});
        for (const Outcome& outcome : outcomes) {
            const auto own = find_resource(outcome.workload->site, row.label);
            row.values.push_back(own ? outcome.figures.utilisation[*own] : NAN);
        }
    }
    return section;
}

} // namespace

Result<Outcome> outcome_of(const select::Workload& workload, Result<simulation::History> history,
                           const std::string& name, const select::Site* machine) {
    std::vector<select::Resource> resources = workload.site.resources;
    for (select::Resource& resource : resources) {
        if (const auto id =
                machine != nullptr ? find_resource(*machine, resource.name) : std::nullopt) {
            resource = machine->resources[*id];
        }
    }
    return history.map([&](simulation::History& replayed) {
        Figures figures = figures_of(workload, replayed, resources);
        return Outcome{name, name, &workload, std::move(replayed), std::move(figures)};
    });
}

Seconds span_of(const select::Workload& workload) {
    return std::max(workload.jobs.back().job.eligible - workload.first_moment(), Seconds(0));
}

Measure mean_wait_of(const Waits& group, Groups groups, std::span<const Outcome> outcomes) {
    return measure(fmt::format("{}: {} jobs", group.label, group.jobs), Unit::duration, outcomes,
                   [&](const Figures& of) {
                       const auto own = std::ranges::find(of.*groups, group.label, &Waits::label);
                       return own != (of.*groups).end() ? own->mean.count() : NAN;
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

std::vector<Section> summary_of(std::span<const Outcome> outcomes) {
    Section waits{"Wait", {}};
    const auto add = [&](const char* label, Unit unit, double (*read)(const Figures&)) {
        waits.measures.push_back(measure(label, unit, outcomes, read));
    };
    const auto duration = Unit::duration;
    if (std::ranges::any_of(outcomes, [&](const Outcome& outcome) {
            return outcome.figures.all.jobs != outcomes.front().figures.all.jobs;
        })) {
        add("Jobs", Unit::count, [](const Figures& of) { return 1.0 * of.all.jobs; });
    }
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
    if (std::ranges::any_of(outcomes, [](const Outcome& outcome) {
            return outcome.workload->site.preemption.type != select::PreemptType::none;
        })) {
        add("Preemptions", Unit::count, [](const Figures& of) { return 1.0 * of.all.preemptions; });
    }
    return {waits, utilisation_of(outcomes)};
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
    if (std::isnan(value)) {
        return "-";
    }
    if (measure.unit == Unit::duration) {
        return format_duration(Seconds(std::llround(value)));
    }
    return measure.unit == Unit::percent
               ? fmt::format("{:.1f}%", 100 * value)
               : fmt::format("{:.{}f}", value, measure.unit == Unit::count ? 0 : 1);
}

std::string ratio_text(const Measure& measure, std::size_t outcome) {
    const double baseline = measure.values.front();
    if (outcome == 0 || measure.unit == Unit::percent || baseline < 1 ||
        std::isnan(measure.values[outcome])) {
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
            section.title, [&](std::size_t outcome) { return outcomes[outcome].title; },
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
