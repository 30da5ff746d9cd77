// From the files in a step's folder to the node's profile.
#include "spank/variance/analysis.hpp"

#include "spank/variance/analysis/layout_1.hpp"
#include "spank/variance/analysis/node_profiler.hpp"
#include "spank/variance/analysis/reasons.hpp"
#include "spank/variance/analysis/wanted_sites.hpp"

#include <algorithm>

namespace fathom::variance {
namespace {

constexpr std::size_t largest_site_names = 4 << 20;
constexpr std::size_t most_reasons_of_programs = 4;

// Kept apart, so that a script's tools take no room from its parallel programs.
constexpr std::string_view parallel_kind = "variance.parallel";
constexpr std::string_view other_kind = "variance.other";

NodeProfile part_of(const Result<Program>& program) {
    static const Places places;
    return program ? profile_of(*program, places)
                   : NodeProfile{.incomplete = true, .reasons = {program.error().message}};
}

bool is_parallel(const NodeProfile& part) {
    return !part.timelines.empty() && part.timelines.front().model != Model::threads;
}

std::pair<bool, double> worth_of(const NodeProfile& part) {
    if (part.timelines.empty()) {
        return {false, 0};
    }
    const Timeline& timeline = part.timelines.front();
    return {is_parallel(part),
            static_cast<double>(timeline.periods.size()) * column_width(timeline.level)};
}

// A profile for each program: the parallel ones first, and of those the longest. Says whether those
// are all.
bool gather_parts(const StepFolder& folder, std::vector<NodeProfile>& parts) {
    auto names = folder.list(recording_prefix);
    bool has_all = names.size() <= max_processes;
    names.resize(std::min(names.size(), max_processes));
    for (const std::string& name : names) {
        parts.push_back(part_of(folder.read(name, largest_recording).and_then(read_recording)));
    }
    for (const KeptFile& file : folder.kept) {
        if (file.kind == parallel_kind || file.kind == other_kind) {
            auto part = unpack(file.bytes);
            has_all = has_all && part;
            parts.push_back(std::move(part).value_or(NodeProfile()));
        }
    }
    std::ranges::sort(parts, std::greater(), worth_of);
    return has_all;
}

// A launcher's idle threads matter only if there is nothing else to tell.
void add_reasons_of(const std::vector<NodeProfile>& parts, NodeProfile& profile) {
    for (const NodeProfile& part : parts) {
        profile.incomplete |= part.incomplete;
        for (const std::string& reason : part.reasons) {
            if ((part.incomplete || profile.timelines.empty()) &&
                profile.reasons.size() < most_reasons_of_programs &&
                std::ranges::count(profile.reasons, reason) == 0) {
                profile.reasons.push_back(reason);
            }
        }
    }
}

bool has_layout_1(const StepFolder& folder) {
    return std::ranges::any_of(folder.list(recording_prefix), [&](const std::string& name) {
        std::error_code gone;
        return std::filesystem::file_size(folder.path / name, gone) == layout_1::file_size;
    });
}

} // namespace

Status take_ended_programs(const StepFolder& folder, EndedPrograms& ended) {
    // Without a lock, only the step's end tells that the program has ended.
    if (folder.running && has_layout_1(folder)) {
        return {};
    }
    return ended.take(
        folder, recording_prefix, largest_recording, [&](const Result<std::string>& contents) {
            const auto program = contents.and_then(read_recording);
            if (program && folder.running) {
                leave_sites(folder, *program);
            }
            const NodeProfile part = part_of(program);
            return KeptFile{std::string(is_parallel(part) ? parallel_kind : other_kind),
                            pack(part)};
        });
}

std::string collect_profile(const StepFolder& folder) {
    NodeProfile profile{
        .node = folder.step.node,
        .node_count = folder.step.node_count,
        .incomplete = folder.running,
    };
    std::vector<NodeProfile> parts;
    bool has_all = gather_parts(folder, parts);
    NodeProfiler profiler(profile, folder.read(site_names_file, largest_site_names).value_or(""));
    for (const NodeProfile& part : parts) {
        if (profile.timelines.size() + part.timelines.size() <= max_processes) {
            profiler.add(part);
        } else {
            has_all = false;
        }
    }
    add_reasons_of(parts, profile);
    if (!has_all) {
        profile.incomplete = true;
        profile.reasons.push_back(fmt::format(
            "the step ran more programs than a node's profile holds, which is {}", max_processes));
    }
    add_reasons(folder, profile);
    return pack(profile);
}

} // namespace fathom::variance
