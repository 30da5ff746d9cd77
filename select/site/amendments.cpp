#include "select/site/amendments.hpp"

#include "select/text/lines.hpp"

#include <set>

namespace fathom::select {
namespace {

constexpr std::string_view qos_keys =
    "Priority UsageFactor Preempt PreemptMode Flags GrpJobs GrpTRES MaxJobs MaxTRES MaxJobsPU "
    "MaxTRESPU MaxJobsPA MaxTRESPA";
constexpr std::string_view association_keys =
    "Fairshare Share Priority GrpJobs GrpTRES MaxJobs MaxTRES";
constexpr std::string_view naming_keys = "Account User";

bool is_listed(std::string_view key, std::string_view keys) {
    return std::ranges::any_of(split(keys, " "),
                               [&](auto known) { return equal_ignoring_case(key, known); });
}

Result<ConfLine> changes_in(const ConfLine& line, bool is_qos) {
    const std::string_view keys = is_qos ? qos_keys : association_keys;
    ConfLine changes{.place = line.place};
    for (const auto& [spelling, value] : line.pairs) {
        const std::string key = dump_key(spelling);
        if (is_listed(key, is_qos ? "QOS" : naming_keys)) {
            continue;
        }
        if (!is_listed(key, keys) || value.empty()) {
            return fail("{}: cannot use {}: of {} it takes KEY=VALUE for any of {}", set_option,
                        excerpt(spelling), is_qos ? "a QOS" : "an association", keys);
        }
        changes.pairs.emplace_back(is_qos && is_listed(key, "MaxJobs") ? "MaxJobsPU" : key, value);
    }
    if (changes.pairs.empty()) {
        return fail("{}: {} changes nothing: add a setting such as MaxJobs=4", set_option,
                    excerpt(line.text));
    }
    return changes;
}

bool has_value(const ConfLine& record, std::string_view key, std::string_view wanted) {
    return equal_ignoring_case(record.find(key).value_or(""), wanted);
}

// Of the records of one thing, the later holds.
Status amend_qos(Dumps& dumps, std::string_view name, ConfLine changes) {
    const auto is_it = [&](const ConfLine& record) { return has_value(record, "Name", name); };
    if (name.empty() || (!dumps.qos.empty() && std::ranges::none_of(dumps.qos, is_it))) {
        return fail("{}: the site has no QOS {}", set_option, excerpt(name));
    }
    changes.pairs.emplace_back("Name", name);
    dumps.qos.push_back(std::move(changes));
    return {};
}

Status amend_associations(Dumps& dumps, const ConfLine& line, const ConfLine& changes) {
    const auto account = line.find("Account");
    const std::string_view user = line.find("User").value_or("");
    std::set<decltype(ConfLine::pairs)> matches;
    const auto add_match = [&](const ConfLine& record) {
        auto pairs = changes.pairs;
        for (const std::string_view key : {"Cluster", "Account", "User", "Partition"}) {
            if (const auto value = record.find(key)) {
                pairs.emplace_back(key, *value);
            }
        }
        matches.insert(std::move(pairs));
    };
    for (const auto* records : {&dumps.associations, &dumps.usage}) {
        for (const ConfLine& record : *records) {
            if (has_value(record, "User", user) &&
                (!account || has_value(record, "Account", *account))) {
                add_match(record);
            }
        }
    }
    const auto is_set = [](const ConfLine& record) { return record.place == set_option; };
    if (account && dumps.usage.empty() && std::ranges::all_of(dumps.associations, is_set)) {
        add_match(line);
    }
    if (matches.empty() || (user.empty() && account.value_or("").empty())) {
        return fail("{}: the site has no association for {}", set_option, excerpt(line.text));
    }
    for (const auto& pairs : matches) {
        dumps.associations.push_back({.place = line.place, .pairs = pairs});
    }
    return {};
}

} // namespace

bool is_amendment(const ConfLine& line) {
    return line.starts_with("QOS") || line.starts_with("Account") || line.starts_with("User");
}

bool has_limit(const ConfLine& amendment) {
    return std::ranges::any_of(amendment.pairs, [](const auto& pair) {
        const std::string key = lowercase(pair.first);
        return key.starts_with("max") || key.starts_with("grp");
    });
}

Status amend(Dumps& dumps, const ConfLine& amendment) {
    const bool is_qos = amendment.starts_with("QOS");
    return changes_in(amendment, is_qos).and_then([&](const ConfLine& changes) {
        return is_qos ? amend_qos(dumps, amendment.pairs.front().second, changes)
                      : amend_associations(dumps, amendment, changes);
    });
}

} // namespace fathom::select
