// What the NodeName and Licenses lines of a slurm.conf give a site.
#include "select/site/conf.hpp"
#include "select/site/inventory.hpp"
#include "select/text/lines.hpp"
#include "select/text/values.hpp"

#include <map>

namespace fathom::select {
namespace {

using Holdings = std::map<std::string, Amount>;

constexpr std::uint32_t most_cpus = UINT16_MAX;
constexpr std::size_t most_node_features = 10'000'000;

// The cores that hold any of the CPUs in "0-1,6".
Amount cores_in_list(Pairs& pairs, const Pair& list, Amount cpus, Amount threads) {
    std::vector<std::pair<Amount, Amount>> ranges;
    for (const std::string_view range : split(list.value, ",")) {
        const auto [low, high] = split_once(range, '-');
        const auto first = parse_number<std::uint32_t>(low);
        const auto last = low == range ? first : parse_number<std::uint32_t>(high);
        if (!first || !last || *last < *first || *last >= cpus) {
            pairs.refuse(list, "a list of the node's CPUs such as 0-1,6");
            return 0;
        }
        ranges.emplace_back(*first / threads, *last / threads + 1);
    }
    std::ranges::sort(ranges);
    Amount cores = 0;
    Amount counted = 0;
    for (const auto& [begin, end] : ranges) {
        cores += std::max<Amount>(end - std::max(begin, counted), 0);
        counted = std::max(counted, end);
    }
    return cores;
}

// Those that jobs can get.
Amount cpus_of(Pairs& pairs) {
    const auto count = [&](Pairs::Keys keys) {
        return static_cast<Amount>(pairs.count(keys, most_cpus).value_or(1));
    };
    const Amount by_board = count({"Boards"}) * count({"SocketsPerBoard"});
    const Amount in_all = count({"Sockets"});
    const bool has_sockets = pairs.take({"Sockets", "SocketsPerBoard"}) != nullptr;
    const Amount sockets = pairs.take({"SocketsPerBoard"}) != nullptr ? by_board : in_all;
    const Amount cores = std::min<Amount>(sockets * count({"CoresPerSocket"}), most_cpus);
    const Amount threads = std::max<Amount>(count({"ThreadsPerCore"}), 1);
    const auto given = pairs.count({"CPUs", "Procs"});
    const Amount cpus = given ? static_cast<Amount>(*given) : cores * threads;

    // A node that states as many CPUs as it has cores hands out cores.
    const Amount each_core = has_sockets && cores >= cpus ? 1 : threads;
    auto kept_back = static_cast<Amount>(pairs.count({"CoreSpecCount"}, most_cpus).value_or(0));
    if (const Pair* list = pairs.take({"CpuSpecList"})) {
        kept_back = cores_in_list(pairs, *list, cpus, each_core);
    }
    return std::max<Amount>(cpus - kept_back * each_core, 0);
}

// name[:type][:no_consume][:count][(sockets)]. A typed GRES counts under its name and under
// name:type.
bool add_gres(Holdings& holdings, std::string_view gres) {
    const std::size_t bracket = gres.find_first_of("()");
    const bool is_rest_of_sockets = bracket != std::string_view::npos && gres[bracket] == ')';
    auto words = split(gres.substr(0, bracket), ":");
    if (words.empty() || is_rest_of_sockets || std::ranges::count(words, "no_consume") > 0) {
        return true;
    }
    const auto count = words.size() > 1 ? parse_amount("", words.back()) : std::nullopt;
    words.resize(words.size() - (count ? 1 : 0));
    const auto add = [&](const std::string& name) {
        holdings[name] = std::min(holdings[name], largest_amount) + count.value_or(1);
    };
    add(resource_name(words.front()));
    if (words.size() == 2) {
        add(resource_name(words.front()) + ":" + lowercase(words.back()));
    }
    return words.size() <= 2;
}

Holdings holdings_of(Pairs& pairs, bool counts_memory) {
    Holdings holdings{{"node", 1}, {"cpu", cpus_of(pairs)}};
    const std::uint64_t memory = pairs.count({"RealMemory"}).value_or(0);
    const std::uint64_t kept_back = pairs.count({"MemSpecLimit"}).value_or(0);
    if (counts_memory && memory > kept_back) {
        holdings["mem"] = static_cast<Amount>(memory - kept_back);
    }
    for (const std::string_view gres : split(pairs.text({"Gres"}), ",")) {
        if (!add_gres(holdings, gres)) {
            pairs.refuse(*pairs.take({"Gres"}), "a list of GRES such as gpu:a100:4");
        }
    }
    return holdings;
}

// In slurm.conf, DOWN and DRAIN hold only until an admin resumes the node.
bool is_out_of_service(Pairs pairs) {
    const std::string state = lowercase(pairs.text({"State"}));
    return state == "future" ||
           ((state == "down" || state == "drain") && pairs.take({"State"})->place == set_option);
}

// What the nodes of one line share. None: they are not in service.
Result<std::optional<Node>> pattern_of(Pairs& pairs, bool counts_memory, Site& site) {
    const std::string_view place = pairs.take({"NodeName"})->place;
    const Holdings holdings = holdings_of(pairs, counts_memory);
    Node node;
    pairs.read({"Weight"}, node.weight);
    for (const std::string_view feature : split(pairs.text({"Features", "Feature"}), ",")) {
        node.features.emplace_back(feature);
    }
    if (!pairs.status()) {
        return failure_of(pairs.status());
    }
    if (is_out_of_service(pairs)) {
        return std::nullopt;
    }
    name_unread(pairs, "nodes", site);
    for (const auto& [name, amount] : holdings) {
        // CPUs come first, since a job is billed for its first need.
        const auto id = add_resource(site, "cpu", 0).and_then([&, &name = name](ResourceId) {
            return add_resource(site, name, 0);
        });
        if (!id) {
            return fail("{}: {}", place, id.error().message);
        }
        node.capacity.resize(site.resources.size());
        node.capacity[*id] = amount;
    }
    return node;
}

// Under CR_Core or CR_CPU, jobs ask for memory but never wait for it.
bool is_memory_counted(Pairs& settings, Site& site) {
    const std::string_view words = settings.text({"SelectTypeParameters"});
    for (const std::string_view word : split(words, ",")) {
        const std::string lower = lowercase(word);
        if (lower.starts_with("cr_socket") || lower == "cr_lln" || lower == "cr_pack_nodes") {
            leave_out(site, std::string(word));
        }
    }
    return words.empty() || lowercase(words).find("memory") != std::string::npos;
}

Status add_node(const Node& pattern, const std::string& name, Site& site) {
    site.nodes.push_back(pattern);
    site.nodes.back().name = name;
    for (ResourceId id = 0; id < pattern.capacity.size(); ++id) {
        if (Status grown = grow_resource(site.resources[id], pattern.capacity[id]); !grown) {
            return grown;
        }
    }
    return {};
}

} // namespace

Result<NodeGroups> read_nodes(const SlurmConf& conf, Pairs& settings, Site& site) {
    auto definitions = definitions_of(conf, Scope::node, site);
    if (!definitions) {
        return failure_of(definitions);
    }
    const bool counts_memory = is_memory_counted(settings, site);
    std::map<std::size_t, std::optional<Node>> patterns;
    std::vector<std::string_view> future;
    std::size_t features = 0;
    for (const auto& [name, position] : definitions->names) {
        Pairs& pairs = definitions->pairs[position];
        if (!patterns.contains(position)) {
            auto pattern = pattern_of(pairs, counts_memory, site);
            if (!pattern) {
                return failure_of(pattern);
            }
            patterns[position] = std::move(*pattern);
        }
        const std::optional<Node>& pattern = patterns[position];
        if (!pattern) {
            future.emplace_back(name);
            continue;
        }
        features += pattern->features.size();
        const Status added =
            features > most_node_features
                ? fail("the nodes are past the limit of {} features in all", most_node_features)
                : add_node(*pattern, name, site);
        if (!added) {
            return fail("{}: {}", pairs.take({"NodeName"})->place, added.error().message);
        }
    }
    if (site.nodes.empty() && !conf.path.empty()) {
        return fail("{} has no NodeName line", conf.path.native());
    }
    NodeGroups groups(site.nodes);
    for (const std::string_view name : future) {
        groups.define(name, {});
    }
    return groups;
}

Status read_licenses(Pairs& settings, Site& site) {
    for (const std::string_view license : split(settings.text({"Licenses"}), ",;")) {
        const Pair& line = *settings.take({"Licenses"});
        const auto [name, size] = split_once(license, ':');
        const auto count = size.empty() ? 1 : parse_amount("", size);
        if (!count) {
            settings.refuse(line, "a list of licenses such as power:650");
        } else if (std::ranges::count(site.named_pools, resource_name(name)) > 0) {
            return fail("--capacity: the capacity of {} is given twice, also by Licenses",
                        excerpt(name));
        } else if (const auto added = add_resource(site, resource_name(name), *count); !added) {
            return fail("{}: {}", line.place, added.error().message);
        }
    }
    return settings.status();
}

} // namespace fathom::select
