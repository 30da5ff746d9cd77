// What sacctmgr knows beside the jobs: accounts, QOS, past reservations and outages of nodes.
#include "common/hostlist.hpp"
#include "common/text.hpp"
#include "tools/sfathom/export/parts.hpp"
#include "tools/wording/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fathom::snapshot {
namespace {

// Limits on what may be submitted are left out: each job of the history has met them.
constexpr const char* association_columns =
    "format=Account,User,Partition,ParentName,Share,Priority,GrpJobs,GrpTRES,GrpWall,GrpTRESMins,"
    "GrpTRESRunMins,GrpJobsAccrue,MaxJobs,MaxTRES,MaxJobsAccrue,MinPrioThreshold";
constexpr const char* qos_columns =
    "format=Name,Priority,GraceTime,Preempt,PreemptExemptTime,PreemptMode,Flags,UsageThreshold,"
    "UsageFactor,LimitFactor,GrpJobs,GrpTRES,GrpWall,GrpTRESMins,GrpTRESRunMins,GrpJobsAccrue,"
    "MaxTRES,MaxJobsPU,MaxTRESPU,MaxJobsAccruePU,MaxJobsPA,MaxTRESPA,MaxJobsAccruePA,"
    "MinPrioThreshold";

// Empty if it has no rows.
std::string with_tabs(std::string_view answer) {
    std::string table;
    std::vector<std::string_view> cells;
    for_each_row(answer, '|', [&](const Record& row) {
        for (const auto part : {&Record::Pair::first, &Record::Pair::second}) {
            if (table.empty() || part == &Record::Pair::second) {
                cells.clear();
                std::ranges::transform(row.pairs, std::back_inserter(cells), part);
                add_row(table, cells);
            }
        }
    });
    return table;
}

// The database has a row for each time that a reservation came round.
std::string flags_without_recurrence(std::string_view list) {
    std::vector<std::string_view> flags = split(list, ",");
    std::erase_if(flags, [](std::string_view flag) {
        return flag == "HOURLY" || flag == "DAILY" || flag.starts_with("WEEK");
    });
    return fmt::format("{}", fmt::join(flags, ","));
}

bool holds_whole_nodes(const Survey& survey, const Record& reservation) {
    double cpus = 0;
    const auto names = expand_hostlist(reservation["NodeName"]);
    for (const std::string& name : names.value_or(std::vector<std::string>())) {
        const auto node = survey.cpus.find(name);
        cpus += node != survey.cpus.end() ? node->second : 0;
    }
    return amount_of("cpu", reservation["TRES"]) >= cpus;
}

} // namespace

Status add_accounts(Survey& survey) {
    const auto associations =
        ask_sacctmgr({"associations", survey.this_cluster(), association_columns});
    const auto qos = ask_sacctmgr({"qos", qos_columns});
    if (!associations || !qos) {
        return failure_of(associations ? qos : associations);
    }
    if (survey.hidden.contains("users")) {
        survey.add_gap("PrivateData=users hid the associations of others, so each has one share, "
                       "no limit and no earlier usage.");
    }
    survey.snapshot.files[associations_file] = with_tabs(*associations);
    survey.snapshot.files[qos_file] = with_tabs(*qos);
    return {};
}

Status add_reservations(Survey& survey) {
    if (survey.hidden.contains("reservations")) {
        survey.add_gap(
            "PrivateData=reservations hid the reservations, so the simulation has none.");
        return {};
    }
    // One that is still to come keeps long jobs from starting.
    constexpr std::chrono::days ahead{30};
    const Manifest& manifest = survey.snapshot.manifest;
    const auto answer =
        ask_sacctmgr({"reservations", survey.this_cluster(), "start=" + spelled(manifest.begin),
                      "end=" + spelled(manifest.end + ahead),
                      "format=Name,NodeName,TimeStart,TimeEnd,Flags,TRES"});
    if (!answer) {
        return failure_of(answer);
    }
    std::set<std::string> gone;
    for_each_row(*answer, '|', [&](const Record& row) {
        const auto start = time_in(row["TimeStart"]);
        const auto end = time_in(row["TimeEnd"]);
        if (!start || end <= start) {
            return;
        }
        std::string name(row["Name"]);
        std::ranges::replace(name, ' ', '_');
        survey.snapshot.files[reservations_file] +=
            fmt::format("ReservationName={} StartTime={} EndTime={} Nodes={} Flags={}{}\n", name,
                        row["TimeStart"], row["TimeEnd"], survey.known_nodes(row["NodeName"], gone),
                        flags_without_recurrence(row["Flags"]),
                        holds_whole_nodes(survey, row) ? "" : " CoreIDs=0");
    });
    return {};
}

Result<std::set<std::string>> find_outages(Survey& survey) {
    if (survey.hidden.contains("events")) {
        survey.add_gap(
            "PrivateData=events hid when nodes were down, so the simulation has all up.");
        return {};
    }
    const Timestamp begin = survey.snapshot.manifest.begin;
    const Timestamp end = survey.snapshot.manifest.end;
    const auto answer =
        ask_sacctmgr({"events", survey.this_cluster(), "event=node", "start=" + spelled(begin),
                      "end=" + spelled(end), "format=NodeName,TimeStart,TimeEnd,State"});
    if (!answer) {
        return failure_of(answer);
    }
    std::map<std::string, double> parts; // of the window, that each node was out for
    for_each_row(*answer, '|', [&](const Record& event) {
        const std::string_view state = event["State"];
        const Seconds length = std::min(time_in(event["TimeEnd"]).value_or(end), end) -
                               std::max(time_in(event["TimeStart"]).value_or(begin), begin);
        if (survey.cpus.contains(event["NodeName"]) && length > Seconds(0) &&
            (state.starts_with("DOWN") || state.find("DRAIN") < state.npos ||
             state.starts_with("FAIL"))) {
            parts[std::string(event["NodeName"])] += RealSeconds(length) / (end - begin);
        }
    });
    constexpr double throughout = 0.95;
    std::set<std::string> out_of_service;
    double lost = 0;
    for (const auto& [node, part] : parts) {
        if (part >= throughout) {
            out_of_service.insert(node);
        } else {
            lost += part / static_cast<double>(survey.cpus.size());
        }
    }
    if (!out_of_service.empty()) {
        survey.add_gap(fmt::format("The simulation leaves out {}, down or drained throughout.",
                                   counted(out_of_service.size(), "node")));
    }
    if (lost >= 0.001) {
        survey.add_gap(fmt::format("Nodes were down or drained for {:.1f}% of the time. The "
                                   "simulation has them up, so its waits are shorter.",
                                   100 * lost));
    }
    return out_of_service;
}

} // namespace fathom::snapshot
