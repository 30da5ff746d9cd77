// Gathers the nodes' profiles of a step, which arrive one by one, and has them analysed together.
#include "common/store/step_profiles.hpp"

#include "common/folders.hpp"
#include "common/record/merge.hpp"
#include "common/record/schema.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <map>

namespace fathom {
namespace {

// A step of Open MPI's daemons, whose profiles are still to come and have no report of their own.
bool joins_script(const StepRecord& step) {
    const StepProgress& progress = step.progress;
    return (step.facts.name == "orted" || step.facts.name == "prted") && !step.variance &&
           !step.shmem && !progress.has_all_profiles &&
           (progress.wants_profiles || !progress.first_node_start);
}

// A node can have a profile from the reporting step and one from each step that joins it.
std::string prefix_of(const NodeStep& told, std::uint32_t step_id) {
    return told.facts.step_id == step_id ? "" : fmt::format("{}/", told.facts.step_id);
}

void put_in(std::vector<NodeProfile>& profiles, NodeProfile&& profile) {
    const auto place = std::ranges::lower_bound(profiles, profile.node, {}, &NodeProfile::node);
    if (place == profiles.end() || place->node != profile.node) {
        profiles.insert(place, std::move(profile));
    } else if (!place->complete) {
        *place = std::move(profile);
    }
}

bool has_all_nodes(std::span<const NodeProfile> profiles, std::string_view prefix,
                   std::uint32_t node_count) {
    return std::ranges::count_if(profiles, [&](const NodeProfile& profile) {
               return profile.complete &&
                      profile.node.substr(0, profile.node.find('/') + 1) == prefix;
           }) >= node_count;
}

Path profiles_path(const Store& store, const JobRecord& record, std::uint32_t step_id) {
    return store.profiles() / fmt::format("{}.{}", record.name, step_id);
}

Result<std::vector<NodeProfile>> read_profiles(const Path& path, const Warn& warn) {
    return read_store_file(path).map([&](const std::string& bytes) {
        std::vector<NodeProfile> profiles;
        read_frames(bytes, path, into(profiles), warn);
        return profiles;
    });
}

} // namespace

std::uint32_t reporting_step(const JobRecord& record, std::uint32_t step_id) {
    const StepRecord* own = find_step(record, step_id);
    if (own == nullptr || !joins_script(*own)) {
        return step_id;
    }
    const auto script = std::ranges::find_if(record.steps, [](const StepRecord& step) {
        return step.facts.step_id >= interactive_step && step.progress.wants_profiles &&
               !step.progress.has_all_profiles;
    });
    return script != record.steps.end() ? script->facts.step_id : step_id;
}

Result<std::optional<Path>> add_profiles(const Merger& merger, JobRecord& record,
                                         std::uint32_t step_id,
                                         std::span<const NodeStep* const> news) {
    Path path = profiles_path(merger.store, record, step_id);
    auto read = read_profiles(path, merger.warn);
    if (!read) {
        return failure_of(read);
    }
    std::vector<NodeProfile>& profiles = *read;
    std::map<std::string, const NodeStep*> senders; // one for each step
    for (const NodeStep* told : news) {
        NodeProfile profile = *told->profile;
        profile.node.insert(0, prefix_of(*told, step_id));
        put_in(profiles, std::move(profile));
        senders[prefix_of(*told, step_id)] = told;
    }
    for (const auto& [prefix, told] : senders) {
        step_of(record, told->facts.step_id).progress.has_all_profiles =
            has_all_nodes(profiles, prefix, told->place.node_count);
    }
    StepRecord& step = step_of(record, step_id);
    if (step_id >= interactive_step) {
        step.progress.has_all_profiles =
            has_all_nodes(profiles, "", 1) && std::ranges::none_of(record.steps, joins_script);
    }
    merger.analyse(step, news.front()->place, profiles);
    if (step.progress.has_all_profiles) {
        return path;
    }
    if (step.variance) {
        step.variance->partial = true;
    }
    std::string frames;
    for (const NodeProfile& profile : profiles) {
        frames += frame(encode(profile));
    }
    return replace_file(path, frames, 0640).map([] { return std::optional<Path>(); });
}

Result<std::vector<NodeStep>> waiting_profiles(const Store& store, const JobRecord& record,
                                               const StepRecord& step, const Warn& warn) {
    const Path path = profiles_path(store, record, step.facts.step_id);
    return read_profiles(path, warn).map([&](std::vector<NodeProfile>&& profiles) {
        std::vector<NodeStep> steps;
        for (NodeProfile& profile : profiles) {
            const StepRecord* sender = &step;
            if (const auto [prefix, node] = split_once(profile.node, '/'); !node.empty()) {
                sender = find_step(record, parse_number<std::uint32_t>(prefix).value_or(0));
                profile.node = std::string(node);
            }
            const StepFacts& facts = (sender != nullptr ? *sender : step).facts;
            // As if from a node other than the first, which says nothing of the step's times.
            const StepOnNode place{.job = record.facts.key,
                                   .step_id = facts.step_id,
                                   .node = profile.node,
                                   .node_index = 1,
                                   .node_count = facts.node_count,
                                   .task_count = facts.task_count,
                                   .wants_variance = step.variance.has_value(),
                                   .wants_shmem = profile.shmem.has_value()};
            steps.push_back({place, facts, record.facts.name, std::move(profile)});
        }
        return steps;
    });
}

void mark_cut_short(JobRecord& record) {
    const JobFacts& job = record.facts;
    const bool stopped = job.state == "TIMEOUT" || job.state == "PREEMPTED" ||
                         job.state == "DEADLINE" || job.state.starts_with("CANCELLED");
    if (!record.from_controller || !stopped) {
        return;
    }
    for (StepRecord& step : record.steps) {
        if (step.variance && (!step.facts.end || step.facts.end >= job.end)) {
            step.variance->partial = true;
        }
    }
}

} // namespace fathom
