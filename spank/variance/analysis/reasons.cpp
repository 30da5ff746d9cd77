// Why a step, or a part of it, was not profiled.
#include "spank/variance/analysis/reasons.hpp"

#include "common/installation.hpp"
#include "spank/variance/analysis/recording_reader.hpp"
#include "spank/variance/obstacle.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace fathom::variance {
namespace {

constexpr std::size_t most_reasons = 32;

// Sorted, each once.
std::vector<std::string> programs_in(const StepFolder& folder,
                                     const std::vector<std::string>& notes,
                                     const Obstacle& obstacle) {
    const std::string prefix = fmt::format("{}{}.", obstacle_prefix, obstacle.name);
    std::vector<std::string> programs;
    for (const std::string& note : notes) {
        // Releases 0.1 and 0.2 left an empty file, without a number.
        if (note + "." == prefix) {
            programs.emplace_back(unnamed_program);
        } else if (note.starts_with(prefix) && programs.size() <= programs_named) {
            // A task may have removed its note just now.
            const std::string name = plain(folder.link_text(note, longest_program_name));
            if (!name.empty() && std::ranges::count(programs, name) == 0) {
                programs.push_back(name);
            }
        }
    }
    std::ranges::sort(programs);
    if (programs.size() > programs_named) {
        programs.back() = "others";
    }
    return programs;
}

std::string remedy_for(const Obstacle& obstacle, const StepFolder& folder) {
    const std::string steps = folder.path.parent_path();
    if (&obstacle == &preload::container) {
        return fmt::format("to profile it, add --bind {},{}", library_folder().native(), steps);
    }
    if (&obstacle == &preload::hidden_folder) {
        return fmt::format("bind {} itself, which a plain bind of the spool misses", steps);
    }
    return obstacle.remedy != nullptr ? obstacle.remedy : "";
}

const Obstacle* as_far_as_known(const Obstacle* noted, const StepFolder& folder) {
    if (noted != &prolog && noted != &unreached) {
        return noted;
    }
    if (folder.running) {
        return noted == &prolog ? &prolog_so_far : &unreached_so_far;
    }
    if (folder.has_failed) {
        return noted == &prolog ? &prolog_or_failed : &unreached_or_failed;
    }
    return noted;
}

} // namespace

void add_reasons(const StepFolder& folder, NodeProfile& profile) {
    const auto notes = folder.list(obstacle_prefix);
    const bool lacks_reason = profile.timelines.empty() && profile.reasons.empty();
    std::vector<std::string> reasons;
    bool explains_task = false;
    for (const Obstacle* noted : obstacles) {
        const auto programs = programs_in(folder, notes, *noted);
        if (programs.empty()) {
            continue;
        }
        const Obstacle& obstacle = *as_far_as_known(noted, folder);
        const std::string remedy = remedy_for(obstacle, folder);
        reasons.push_back(fmt::format("{} ({}){}{}", obstacle.reason, fmt::join(programs, ", "),
                                      remedy.empty() ? "" : ": ", remedy));
        profile.incomplete |= obstacle.makes_partial;
        explains_task |= noted == &prolog || noted == &unreached || noted == &not_installed ||
                         obstacle.makes_partial || std::ranges::count(programs, folder.program) > 0;
    }
    if (lacks_reason && reasons.empty()) {
        reasons.push_back(fmt::format(
            "as far as the probe could see, neither {} nor what it started used MPI or OpenSHMEM "
            "from a shared library, or synchronised threads after 0.1 s of CPU time",
            plain(folder.program)));
    } else if (lacks_reason && !explains_task) {
        profile.reasons.emplace_back(
            "the programs that the probe reached gave it nothing to record");
    }
    profile.reasons.insert(profile.reasons.end(), reasons.begin(), reasons.end());
}

std::vector<Reason> reasons_of(const Job& job) {
    std::vector<Reason> reasons;
    std::size_t expected = 0;
    if (!job.problem.empty()) {
        reasons.push_back({job.problem});
    }
    for (const NodeProfile& node : job.nodes) {
        expected = std::max<std::size_t>(expected, node.node_count);
        for (const std::string& text : node.reasons) {
            if (const auto same = std::ranges::find(reasons, text, &Reason::text);
                same != reasons.end()) {
                ++same->node_count;
            } else if (reasons.size() < most_reasons) {
                reasons.push_back({text, node.node, 1});
            }
        }
    }
    if (job.problem.empty() && expected > job.nodes.size()) {
        reasons.push_back({fmt::format("{} of {} nodes have sent no profile so far; fathomd has to "
                                       "run on each",
                                       expected - job.nodes.size(), expected)});
    }
    return reasons;
}

} // namespace fathom::variance
