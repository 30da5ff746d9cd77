// The figures of several schedules side by side, for the terminal and the page alike.
#pragma once

#include "select/simulation/figures.hpp"

#include <span>
#include <string>
#include <vector>

namespace fathom::cli {

struct Outcome {
    std::string policy;
    std::string title;                          // of its column
    const select::Workload* workload = nullptr; // which must outlive it
    simulation::History history;
    simulation::Figures figures;
};

// Jobs have their sizes on `machine`, if one is given, so that those of two sites compare.
Result<Outcome> outcome_of(const select::Workload& workload, Result<simulation::History> history,
                           const std::string& name, const select::Site* machine = nullptr);

// From its first moment to the last arrival.
Seconds span_of(const select::Workload& workload);

enum class Unit { duration, number, count, percent };

struct Measure {
    std::string label;
    Unit unit{};
    std::vector<double> values; // one for each outcome; NaN where it has none
};

struct Section {
    std::string title;
    std::vector<Measure> measures;
};

// A slurm.conf has resources that no job of the trace asks for. Nobody wants their figures.
std::vector<select::ResourceId> used_resources(const select::Workload& workload);

// Waits, preemptions and utilisation.
std::vector<Section> summary_of(std::span<const Outcome> outcomes);

// The mean wait of one group, such as an account.
using Groups = std::vector<simulation::Waits> simulation::Figures::*;
Measure mean_wait_of(const simulation::Waits& group, Groups groups,
                     std::span<const Outcome> outcomes);

// The mean wait by account, partition and QOS, of each where the jobs have several.
std::vector<Section> groups_of(std::span<const Outcome> outcomes, bool has_accounts);

// The mean wait by job size, and of the busiest users.
std::vector<Section> breakdown_of(std::span<const Outcome> outcomes);

// A value in its unit, and its ratio to the first outcome's where that tells something.
std::string value_text(const Measure& measure, std::size_t outcome);
std::string ratio_text(const Measure& measure, std::size_t outcome);

// As a table for the terminal.
std::string format_sections(std::span<const Section> sections, std::span<const Outcome> outcomes);

} // namespace fathom::cli
