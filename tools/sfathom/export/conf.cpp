// A slurm.conf from what scontrol shows, with only the keys that bear on who starts when.
#include "common/settings.hpp"
#include "common/text.hpp"
#include "select/site/keys.hpp"
#include "tools/sfathom/export/parts.hpp"
#include "tools/wording/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fathom::snapshot {
namespace {

using select::Scope;

// These decide what a job may ask for or is given, which the record of each job already shows.
bool acts_at_submission(std::string_view key) {
    return std::ranges::any_of(std::array{"DefMem", "DefCpu", "DefaultTime", "MaxMem", "MaxTime",
                                          "MaxNodes", "MinNodes", "Allow", "Deny", "RootOnly",
                                          "Alternate", "JobSubmit", "MaxBatchRequeue"},
                               [&](const char* beginning) { return key.starts_with(beginning); });
}

bool is_wanted(Scope scope, std::string_view key, std::string_view value) {
    return !value.empty() && value != "(null)" && value != "N/A" && value != "GLOBAL" &&
           select::bears_on_scheduling(scope, key).value_or(false) && !acts_at_submission(key);
}

void add_pair(std::string& text, std::string_view key, std::string_view value) {
    if (!value.empty()) {
        text += fmt::format("{}{}={}", text.empty() || text.ends_with('\n') ? "" : " ", key, value);
    }
}

// Without the paths and the account of Fathom's own, or a word that it could not read.
std::string scheduler_parameters(std::string_view all) {
    std::vector<std::string> words;
    for (const std::string_view word : split(all, ", ")) {
        if (is_wanted(Scope::parameter, split_once(word, '=').first, word)) {
            words.emplace_back(word);
        }
    }
    const Settings settings = parse_settings(all).settings;
    words.push_back("fathom_policy=" + settings.policy);
    if (!settings.partitions.empty()) {
        words.push_back(fmt::format("fathom_partitions={}", fmt::join(settings.partitions, ":")));
    }
    if (settings.max_wait) {
        words.push_back("fathom_max_wait=" + format_duration(*settings.max_wait));
    }
    return fmt::format("{}", fmt::join(words, ","));
}

void add_settings(Survey& survey, std::string& text) {
    const std::string_view parameters = survey.conf.value_of("SchedulerParameters");
    const bool slices_time = survey.conf.value_of("PreemptMode").find("GANG") < text.npos;
    for (const auto& [key, shown] : survey.conf.values()) {
        // Some have a unit after a blank.
        const std::string_view value = split_once(shown, ' ').first;
        if (is_wanted(Scope::cluster, key, value) && key != "Licenses" &&
            key != "SchedulerParameters" && (slices_time || key != "SchedulerTimeSlice")) {
            text += fmt::format("{}={}\n", key, value);
        }
    }
    text += fmt::format("SchedulerParameters={}\n", scheduler_parameters(parameters));

    if (const Path model = parse_settings(parameters).settings.model; !model.empty()) {
        const auto bytes = read_file(model, 1 << 20);
        survey.snapshot.files[model_file] = bytes.value_or("");
        survey.snapshot.model = model;
        if (!bytes) {
            survey.add_gap("The site's fathom_model cannot be read on this host, so mrsch runs "
                           "with the model that ships with Fathom.");
        }
    }
}

// The simulated planner acts regardless.
void note_obstacles(Survey& survey) {
    if (survey.conf.value_of("SelectType") != "select/cons_tres") {
        survey.add_gap("Fathom can bring none of this without SelectType=select/cons_tres.");
    }
    for (const std::string_view mode : split(survey.conf.value_of("PreemptMode"), ",")) {
        if (mode == "WITHIN" || mode == "PRIORITY") {
            survey.add_gap(fmt::format(
                "Fathom can bring none of this under PreemptMode={}, where it changes no order.",
                mode));
        }
    }
}

void note_if_unrecorded(Survey& survey, const std::string& tres) {
    const std::string recorded = lowercase(survey.conf.value_of("AccountingStorageTRES"));
    std::vector<std::string>& unrecorded = survey.snapshot.manifest.unrecorded;
    if (std::ranges::count(split(recorded, ","), lowercase(tres)) == 0 &&
        std::ranges::count(unrecorded, tres) == 0) {
        unrecorded.push_back(tres);
    }
}

// With those that slurmdbd serves, which slurm.conf does not list.
void add_licenses(Survey& survey, std::string_view shown, std::string& text) {
    std::vector<std::string> licenses;
    for (const Record& license : records_in(shown, "LicenseName")) {
        licenses.push_back(fmt::format("{}:{}", license["LicenseName"], license["Total"]));
        note_if_unrecorded(survey, fmt::format("license/{}", license["LicenseName"]));
    }
    if (!licenses.empty()) {
        text += fmt::format("Licenses={}\n", fmt::join(licenses, ","));
    }
}

// Without the sockets in "gpu:a100:4(S:0,2)".
std::string gres_of(const Record& node) {
    std::string gres(node["Gres"]);
    for (std::size_t open = 0; (open = gres.find('(', open)) != std::string::npos;) {
        gres.erase(open, std::min(gres.find(')', open), gres.size()) - open + 1);
    }
    return gres;
}

Status add_nodes(Survey& survey, std::string_view shown, std::string& text) {
    const std::vector<Record> nodes = records_in(shown, "NodeName");
    const auto cpus_of = [](const Record& node) {
        return node["CPUEfctv"].empty() ? node["CPUTot"] : node["CPUEfctv"];
    };
    for (const Record& node : nodes) {
        survey.cpus.emplace(node["NodeName"], parse_number<double>(cpus_of(node)).value_or(0));
    }
    if (nodes.empty()) {
        return fail("scontrol shows no node. If all are cloud nodes, PrivateData=cloud shows them");
    }
    return find_outages(survey).map([&](const std::set<std::string>& out_of_service) {
        for (const Record& node : nodes) {
            const std::string name(node["NodeName"]);
            const std::string gres = gres_of(node);
            add_pair(text, "NodeName", name);
            add_pair(text, "CPUs", cpus_of(node));
            for (const std::string_view key : {"RealMemory", "MemSpecLimit", "Weight"}) {
                add_pair(text, key, node[key]);
            }
            add_pair(text, "Gres", gres);
            add_pair(text, "Features", node["AvailableFeatures"]);
            add_pair(text, "State", out_of_service.contains(name) ? "FUTURE" : "");
            text += '\n';
            for (const std::string_view one : split(gres, ",")) {
                if (one.find("no_consume") == std::string_view::npos) {
                    note_if_unrecorded(survey, fmt::format("gres/{}", split_once(one, ':').first));
                }
            }
        }
    });
}

void add_partitions(Survey& survey, std::string_view shown, std::string& text) {
    std::set<std::string> unknown;
    for (const Record& partition : records_in(shown, "PartitionName")) {
        survey.max_times.emplace(partition["PartitionName"], partition["MaxTime"]);
        for (const auto& [key, value] : partition.pairs) {
            // scontrol shows the cluster's for a partition that has none of its own.
            const bool is_inherited = key == "PreemptMode" && value == survey.conf.value_of(key);
            if (key == "Nodes") {
                add_pair(text, key, survey.known_nodes(partition[key], unknown));
            } else if (is_wanted(Scope::partition, key, value) && !is_inherited) {
                add_pair(text, key, value);
            }
        }
        text += '\n';
    }
    if (!unknown.empty()) {
        survey.add_gap(fmt::format(
            "scontrol does not show {} of the partitions, so the simulation lacks them. If they "
            "are cloud nodes that are powered down, PrivateData=cloud shows them.",
            counted(unknown.size(), "node")));
    }
}

} // namespace

Status add_conf(Survey& survey) {
    const auto show = [](const char* topic) {
        return ask({"scontrol", "--all", "--local", "--oneliner", "show", topic});
    };
    const auto nodes = show("nodes");
    const auto partitions = show("partitions");
    const auto licenses = show("licenses");
    for (const auto* answer : {&nodes, &partitions, &licenses}) {
        if (!*answer) {
            return failure_of(*answer);
        }
    }
    std::string& text = survey.snapshot.files[conf_file];
    note_obstacles(survey);
    add_settings(survey, text);
    add_licenses(survey, *licenses, text);
    return add_nodes(survey, *nodes, text).map([&] { add_partitions(survey, *partitions, text); });
}

} // namespace fathom::snapshot
