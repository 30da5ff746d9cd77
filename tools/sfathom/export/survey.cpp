#include "tools/sfathom/export/survey.hpp"

#include "common/account.hpp"
#include "common/hostlist.hpp"
#include "common/text.hpp"
#include "tools/sfathom/export/parts.hpp"
#include "tools/sfathom/report/times.hpp"

#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>

namespace fathom::snapshot {
namespace {

constexpr std::chrono::days usual_window{30};
constexpr std::string_view elsewhere =
    "sfathom replay also takes a trace, or a folder from sfathom export";

Status choose_window(const cli::Arguments& arguments, Timestamp present, Manifest& manifest) {
    const auto end = report::parse_time(arguments.value(end_flag.name).value_or("now"), present);
    if (!end) {
        return failure_of(end);
    }
    // A window leaves out its end, and this second is not over.
    manifest.end = *end < present ? *end : present + Seconds(1);
    const auto start = arguments.value(start_flag.name);
    const auto begin = start ? report::parse_time(*start, present) : manifest.end - usual_window;
    if (!begin) {
        return failure_of(begin);
    }
    manifest.begin = std::max(*begin, Timestamp(std::chrono::days(365)));
    if (manifest.begin >= manifest.end) {
        return fail("the start, {}, is not before the end, {}", report::format_time(*begin),
                    report::format_time(manifest.end));
    }
    return {};
}

Result<bool> is_operator(const cli::RunningConf& conf) {
    const uid_t uid = ::geteuid();
    const auto caller = find_account(uid);
    if (uid == 0 || conf.value_of("SlurmUser").ends_with(fmt::format("({})", uid))) {
        return true;
    }
    if (!caller) {
        return false;
    }
    return ask_sacctmgr({"user", "names=" + caller->name, "format=AdminLevel"})
        .map([](const std::string& table) {
            return table.ends_with("\nOperator\n") || table.ends_with("\nAdministrator\n");
        });
}

// Slurm answers with less than all, and does not say so.
Status find_hidden(Survey& survey) {
    const auto database = ask_sacctmgr({"config"});
    const auto sees_all = database.and_then([&](const auto&) { return is_operator(survey.conf); });
    if (!sees_all) {
        return failure_of(sees_all);
    }
    const auto hide = [&](std::string_view words, std::initializer_list<std::string_view> topics) {
        for (const std::string_view topic : topics) {
            if (!*sees_all && words.find(topic) != std::string_view::npos) {
                survey.hidden.emplace(topic);
            }
        }
    };
    hide(survey.conf.value_of("PrivateData"), {"nodes", "partitions", "usage"});
    // slurmdbd's own line comes after that of slurm.conf.
    const std::size_t own = std::min(database->rfind("\nPrivateData"), database->size() - 1);
    hide(split_once(std::string_view(*database).substr(own + 1), '\n').first,
         {"jobs", "users", "reservations", "events"});
    for (const std::string_view topic : {"jobs", "nodes", "partitions"}) {
        if (survey.hidden.contains(topic)) {
            return fail("PrivateData={} hides from you what a replay needs: run this as root or "
                        "as an operator of Slurm, or ask one for sfathom export --anonymize",
                        topic);
        }
    }
    return {};
}

} // namespace

std::string Survey::known_nodes(std::string_view list, std::set<std::string>& unknown) const {
    std::vector<std::string> names = expand_hostlist(list).value_or(std::vector<std::string>());
    const std::size_t lacking = std::erase_if(names, [&](const std::string& name) {
        return !cpus.contains(name) && (unknown.insert(name), true);
    });
    if (names.size() == cpus.size()) {
        return "ALL";
    }
    return lacking == 0 ? std::string(list) : fmt::format("{}", fmt::join(names, ","));
}

Result<Snapshot> survey_cluster(const cli::Arguments& arguments) {
    Survey survey{.present = now()};
    Manifest& manifest = survey.snapshot.manifest;
    if (const Status chosen = choose_window(arguments, survey.present, manifest); !chosen) {
        return failure_of(chosen);
    }
    const auto conf = ask({"scontrol", "show", "config"});
    if (!conf) {
        return fail("{}: run this on a host of the cluster, while slurmctld is up. {}",
                    conf.error().message, elsewhere);
    }
    survey.conf = cli::RunningConf(*conf);
    if (!survey.conf.value_of("AccountingStorageType").ends_with("slurmdbd")) {
        return fail("this cluster keeps no history, since it has no slurmdbd: set "
                    "AccountingStorageType=accounting_storage/slurmdbd. {}",
                    elsewhere);
    }
    manifest.cluster = survey.conf.value_of("ClusterName");
    manifest.slurm_release = survey.conf.value_of("SLURM_VERSION");
    Status status;
    for (const auto step : {find_hidden, add_conf, add_accounts, add_reservations, add_jobs}) {
        status = status.and_then([&] { return step(survey); });
    }
    return status.map([&] {
        add_mode(survey);
        return std::move(survey.snapshot);
    });
}

} // namespace fathom::snapshot
