#include "tools/sfathom/export/anonymize.hpp"

#include "common/text.hpp"
#include "tools/sfathom/export/aliases.hpp"
#include "tools/sfathom/export/answers.hpp"

#include <algorithm>

namespace fathom::snapshot {
namespace {

// The keys and columns that hold names, and of what.
constexpr std::pair<std::string_view, std::string_view> named_by[] = {
    {"Account", "account"},
    {"Par Name", "account"},
    {"ParentName", "account"},
    {"User", "user"},
    {"QOS", "qos"},
    {"QoS", "qos"},
    {"Name", "qos"},
    {"Preempt", "qos"},
    {"Partition", "partition"},
    {"PartitionName", "partition"},
    {"Reservation", "reservation"},
    {"ReservationName", "reservation"},
    {"Features", "feature"},
    {"ClusterName", "cluster"}};

// Any other value stays only if it is known to be a number or of Slurm's own words.
bool is_slurms_own(std::string_view key, std::string_view value) {
    const std::string lower = lowercase(value);
    const auto is_among = [](std::string_view word, std::string_view words) {
        return std::ranges::count(split(words, " "), word) > 0;
    };
    return lower.find_first_not_of("0123456789:.-+_[],%") == std::string::npos ||
           is_among(lower, "yes no none unknown unlimited infinite invalid partition_limit parent "
                           "topology/default topology/flat") ||
           lower.ends_with("/none") ||
           is_among(key, "JobID AccountingStorageEnforce Flags OverSubscribe PreemptMode "
                         "PreemptParameters PreemptType PriorityFlags PriorityType State "
                         "PriorityUsageResetPeriod SchedulerType SelectType SelectTypeParameters");
}

std::string renamed_parameters(Aliases& aliases, std::string_view parameters) {
    std::string renamed;
    for (const std::string_view word : split(parameters, ",")) {
        const auto [key, value] = split_once(word, '=');
        renamed += renamed.empty() ? "" : ",";
        renamed += key == "fathom_partitions"
                       ? fmt::format("{}={}", key, aliases.of_list("partition", value, ':'))
                       : std::string(word);
    }
    return renamed;
}

std::string renamed_value(Aliases& aliases, std::string_view key, std::string_view value) {
    using Rename = std::string (Aliases::*)(std::string_view);
    constexpr std::pair<std::string_view, Rename> special[] = {
        {"JobName", &Aliases::of_job}, {"NodeName", &Aliases::of_nodes},
        {"Nodes", &Aliases::of_nodes}, {"Constraints", &Aliases::of_constraint},
        {"Gres", &Aliases::of_gres},   {"Licenses", &Aliases::of_licenses}};
    for (const auto& [known, kind] : named_by) {
        if (key == known) {
            return aliases.of_list(kind, value);
        }
    }
    for (const auto& [known, rename] : special) {
        if (key == known) {
            return (aliases.*rename)(value);
        }
    }
    if (key.find("TRES") != std::string_view::npos) {
        return aliases.of_tres(value);
    }
    if (key == "SchedulerParameters") {
        return renamed_parameters(aliases, value);
    }
    return is_slurms_own(key, value) ? std::string(value) : "withheld";
}

std::string renamed_lines(Aliases& aliases, std::string_view text) {
    std::string renamed;
    for (const std::string_view line : split(text, "\n")) {
        for (const std::string_view word : split(line, " ")) {
            const auto [key, value] = split_once(word, '=');
            renamed += fmt::format("{}={} ", key, renamed_value(aliases, key, value));
        }
        renamed.back() = '\n';
    }
    return renamed;
}

std::string renamed_table(Aliases& aliases, std::string_view table) {
    std::string renamed(table.substr(0, table.find('\n') + 1));
    for_each_row(table, '\t', [&](const Record& row) {
        for (const auto& [key, value] : row.pairs) {
            renamed.append(renamed_value(aliases, key, row[key])).append(1, '\t');
        }
        renamed.back() = '\n';
    });
    return renamed;
}

Snapshot renamed_snapshot(Aliases& aliases, const Snapshot& original) {
    Snapshot renamed{original.manifest};
    Manifest& manifest = renamed.manifest;
    manifest.cluster = aliases.of("cluster", manifest.cluster);
    manifest.problem = manifest.problem.empty() ? "" : "the planner has a problem";
    for (std::string& tres : manifest.unrecorded) {
        tres = aliases.of_tres(tres);
    }
    for (const auto& [name, text] : original.files) {
        const bool has_pairs = name == conf_file || name == reservations_file;
        renamed.files[name] = name == model_file ? text
                              : has_pairs        ? renamed_lines(aliases, text)
                                                 : renamed_table(aliases, text);
    }
    return renamed;
}

} // namespace

void anonymize(Snapshot& snapshot) {
    Aliases aliases;
    renamed_snapshot(aliases, snapshot);
    aliases.settle();
    snapshot = renamed_snapshot(aliases, snapshot);
}

} // namespace fathom::snapshot
