#include "select/site/keys.hpp"

#include "select/site/inventory.hpp"
#include "select/site/known_keys.hpp"
#include "select/text/lines.hpp"

#include <unordered_map>

namespace fathom::select {
namespace {

Failure unknown_key(Scope scope, std::string_view key) {
    if (scope == Scope::cluster && is_parameter(key)) {
        return fail("{}: {} belongs in SchedulerParameters=, or on a line of its own", set_option,
                    excerpt(key));
    }
    return fail("{}: slurm.conf has no key {}{}", set_option, excerpt(key),
                known_keys.at(static_cast<std::size_t>(scope)).where);
}

// Slurm refuses such a line. Reading around it could silently make the machine smaller.
std::optional<std::string> stray_word(const ConfLine& line, Scope scope) {
    if (scope == Scope::parameter || (scope == Scope::cluster && line.place != set_option)) {
        return std::nullopt;
    }
    for (const auto& [key, value] : line.pairs) {
        if (value.empty() && line.text.find(key + "=") == std::string::npos) {
            return key;
        }
    }
    const std::string& name = line.pairs.front().second;
    const bool is_name = !name.empty() && name.find('=') == std::string::npos;
    return scope == Scope::cluster || is_name ? std::nullopt : std::optional(name);
}

bool turns_off(const Pair& pair, std::string_view owners) {
    // In the accounting database, a limit of 0 is the strictest.
    const bool is_limit = owners == "associations" || owners == "QOS";
    const std::string value = lowercase(pair.value);
    return (value == "0" && !is_limit) || value.ends_with("/none") ||
           std::ranges::any_of(std::array{"-1", "no", "off", "none", "unlimited", "infinite", "all",
                                          "up", "idle", "unknown", "00:00:00", "topology/default",
                                          "topology/flat"},
                               [&](std::string_view off) { return value == off; });
}

} // namespace

std::optional<bool> bears_on_scheduling(Scope scope, std::string_view key) {
    static const auto tables = [] {
        std::array<std::unordered_map<std::string, bool>, known_keys.size()> made;
        for (std::size_t index = 0; index < made.size(); ++index) {
            for (const std::string_view name : split(known_keys[index].bearing, " ")) {
                made[index][lowercase(name)] = true;
            }
            for (const std::string_view name : split(known_keys[index].others, " ")) {
                made[index][lowercase(name)] = false;
            }
        }
        return made;
    }();
    const auto& table = tables.at(static_cast<std::size_t>(scope));
    const auto known = table.find(lowercase(key));
    return known != table.end() ? std::optional(known->second) : std::nullopt;
}

bool is_parameter(std::string_view key) {
    return bears_on_scheduling(Scope::parameter, key) || lowercase(key).starts_with("fathom_");
}

Scope scope_of(const ConfLine& line) {
    for (const auto& [key, scope] :
         {std::pair("NodeName", Scope::node), std::pair("NodeSet", Scope::node_set),
          std::pair("PartitionName", Scope::partition), std::pair("DownNodes", Scope::other),
          std::pair("FrontendName", Scope::other), std::pair("PowerAction", Scope::other)}) {
        if (line.starts_with(key)) {
            return scope;
        }
    }
    return Scope::cluster;
}

Result<Pairs> pairs_of(const ConfLine& line, Scope scope, Site& site) {
    if (const auto word = stray_word(line, scope)) {
        return fail("{}: cannot read {}: the line takes Key=Value pairs with blanks between them",
                    line.place, excerpt(*word));
    }
    Pairs pairs;
    for (const auto& [key, value] : line.pairs) {
        const auto bears = bears_on_scheduling(scope, key);
        if (!bears && line.place == set_option) {
            return unknown_key(scope, key);
        }
        if (!bears) {
            leave_out(site, fmt::format("the unknown key {}{}", excerpt(key),
                                        known_keys.at(static_cast<std::size_t>(scope)).where));
        } else if (*bears) {
            pairs.add({key, value, line.place});
        }
    }
    return pairs;
}

void name_unread(const Pairs& pairs, std::string_view owners, Site& site) {
    for (const Pair& pair : pairs.all()) {
        if (!pair.is_read && !turns_off(pair, owners)) {
            leave_out(site, fmt::format("{}{}{}", pair.key, owners.empty() ? "" : " of ", owners));
        }
    }
}

} // namespace fathom::select
