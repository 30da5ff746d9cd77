// Builds a machine from the NodeName, NodeSet, PartitionName and Licenses lines of a slurm.conf.
#include "select/site/conf.hpp"
#include "select/site/inventory.hpp"

#include "common/hostlist.hpp"
#include "common/slurm_conf.hpp"
#include "common/text.hpp"
#include "select/text/lines.hpp"
#include "select/text/values.hpp"

#include <algorithm>
#include <map>

namespace fathom::select {
namespace {

constexpr std::size_t most_nodes = 200'000;
constexpr std::size_t most_partition_members = 10'000'000;

using Holdings = std::map<std::string, Amount>;

// A line, with what the DEFAULT lines above it have set.
ConfLine with_defaults(ConfLine line, const ConfLine& defaults) {
    for (const auto& pair : defaults.pairs) {
        if (!line.find(pair.first)) {
            line.pairs.push_back(pair);
        }
    }
    return line;
}

// Slurm refuses such a line. Reading around it could silently make the machine smaller.
std::optional<std::string> stray_word(const ConfLine& line) {
    for (const auto& [key, value] : line.pairs) {
        if (value.empty() && line.text.find(key + "=") == std::string::npos) {
            return key;
        }
    }
    const std::string& name = line.pairs.front().second;
    return name.empty() || name.find('=') != std::string::npos ? std::optional(name) : std::nullopt;
}

Result<Amount> count_of(const ConfLine& line, std::string_view key, Amount otherwise) {
    const auto text = line.find(key);
    if (!text) {
        return otherwise;
    }
    const auto count = parse_number<std::uint32_t>(*text);
    if (!count) {
        return fail("{} is {}, which is not a number", key, excerpt(*text));
    }
    return *count;
}

Result<Amount> cpus_of(const ConfLine& line) {
    for (const std::string_view key : {"CPUs", "Procs"}) {
        if (line.find(key)) {
            return count_of(line, key, 1);
        }
    }
    const bool by_board = line.find("SocketsPerBoard").has_value();
    Amount cpus = 1;
    for (const std::string_view key :
         {by_board ? "Boards" : "Sockets", "SocketsPerBoard", "CoresPerSocket", "ThreadsPerCore"}) {
        const auto count = count_of(line, key, 1);
        if (!count) {
            return count;
        }
        cpus = std::min<Amount>(cpus * *count, INT32_MAX);
    }
    return cpus;
}

// name[:type][:no_consume][:count]. A typed GRES counts under its name and under name:type.
Status add_gres(Holdings& holdings, std::string_view gres) {
    auto words = split(gres.substr(0, gres.find('(')), ":");
    if (words.empty() || std::ranges::count(words, "no_consume") > 0) {
        return {};
    }
    const auto count = words.size() > 1 ? parse_amount("", words.back()) : std::nullopt;
    words.resize(words.size() - (count ? 1 : 0));
    if (words.size() > 2) {
        return fail("{} is not a GRES such as gpu:a100:4", excerpt(gres));
    }
    const std::string name = resource_name(words.front());
    holdings[name] = std::min(holdings[name], largest_amount) + count.value_or(1);
    if (words.size() == 2) {
        holdings[name + ":" + lowercase(words.back())] = count.value_or(1);
    }
    return {};
}

Result<Holdings> holdings_of(const ConfLine& line, bool counts_memory) {
    const auto cpus = cpus_of(line);
    const auto memory = count_of(line, "RealMemory", 0);
    const auto kept_back = count_of(line, "MemSpecLimit", 0);
    for (const auto& count : {cpus, memory, kept_back}) {
        if (!count) {
            return failure_of(count);
        }
    }
    Holdings holdings{{"node", 1}, {"cpu", *cpus}};
    if (counts_memory && *memory > *kept_back) {
        holdings["mem"] = *memory - *kept_back;
    }
    for (const std::string_view gres : split(line.find("Gres").value_or(""), ",")) {
        if (const auto added = add_gres(holdings, gres); !added) {
            return failure_of(added);
        }
    }
    return holdings;
}

class MachineReader {
public:
    explicit MachineReader(Site& site) : machine_(site) {}

    Status read(const SlurmConf& conf) {
        // Under CR_Core or CR_CPU, jobs ask for memory but never wait for it.
        const auto consumable = conf.value_of("SelectTypeParameters", "CR_Core_Memory");
        counts_memory_ = lowercase(consumable).find("memory") != std::string::npos;

        // Slurm reads every node before any partition, wherever they stand in the file.
        for (const auto& [key, add] : {std::pair("NodeName", &MachineReader::add_nodes),
                                       std::pair("NodeSet", &MachineReader::add_node_set),
                                       std::pair("PartitionName", &MachineReader::add_partition)}) {
            ConfLine defaults;
            for (const ConfLine& line : conf.lines) {
                if (!line.starts_with(key)) {
                    continue;
                }
                if (const auto word = stray_word(line)) {
                    return fail("{}: cannot read {}: the line takes Key=Value pairs with blanks "
                                "between them",
                                line.place, excerpt(*word));
                }
                if (equal_ignoring_case(*line.find(key), "DEFAULT")) {
                    defaults = with_defaults(line, defaults);
                } else if (const auto added = (this->*add)(with_defaults(line, defaults)); !added) {
                    return fail("{}: {}", line.place, added.error().message);
                }
            }
        }
        if (machine_.nodes.empty() && !conf.path.empty()) {
            return fail("{} has no NodeName line", conf.path.native());
        }
        if (const auto added = add_licenses(conf.value_of("Licenses")); !added) {
            return fail("{}: {}", conf.line_of("Licenses")->place, added.error().message);
        }
        return {};
    }

private:
    Status add_nodes(const ConfLine& line) {
        const auto names = expand_hostlist(*line.find("NodeName"));
        const auto holdings = holdings_of(line, counts_memory_);
        if (!names || !holdings) {
            return names ? failure_of(holdings) : failure_of(names);
        }
        if (machine_.nodes.size() + names->size() > most_nodes) {
            return fail("the machine is past the limit of {} nodes", most_nodes);
        }
        const bool in_service = !equal_ignoring_case(line.find("State").value_or(""), "FUTURE");
        const auto features = line.find("Features").value_or(line.find("Feature").value_or(""));
        for (const std::string& name : *names) {
            if (!groups_.try_emplace(name).second) {
                return fail("node {} is defined twice", excerpt(name));
            }
            if (Status added = in_service ? add_node(name, *holdings, features) : Status();
                !added) {
                return added;
            }
        }
        return {};
    }

    Status add_node(const std::string& name, const Holdings& holdings, std::string_view features) {
        const auto index = static_cast<NodeIndex>(machine_.nodes.size());
        Node& node = machine_.nodes.emplace_back(Node{name, {}});
        for (const auto& [resource, amount] : holdings) {
            const auto id = add_resource(machine_, resource, amount);
            if (!id) {
                return failure_of(id);
            }
            node.capacity.resize(machine_.resources.size());
            node.capacity[*id] = amount;
        }
        groups_[name].push_back(index);
        groups_["ALL"].push_back(index);
        for (const std::string_view feature : split(features, ",")) {
            by_feature_[std::string(feature)].push_back(index);
        }
        return {};
    }

    Result<std::vector<NodeIndex>> members_of(const ConfLine& line) {
        const auto names = expand_hostlist(line.find("Nodes").value_or(""));
        if (!names) {
            return failure_of(names);
        }
        std::vector<NodeIndex> members =
            by_feature_[std::string(line.find("Feature").value_or(""))];
        members_ += members.size();
        for (const std::string& name : *names) {
            const auto group = groups_.find(equal_ignoring_case(name, "ALL") ? "ALL" : name);
            if (group == groups_.end()) {
                return fail("no NodeName line defines {}", excerpt(name));
            }
            members_ += group->second.size();
            if (members_ > most_partition_members) {
                break;
            }
            members.insert(members.end(), group->second.begin(), group->second.end());
        }
        if (members_ > most_partition_members) {
            return fail("the partitions are past the limit of {} members in all",
                        most_partition_members);
        }
        std::ranges::sort(members);
        members.erase(std::unique(members.begin(), members.end()), members.end());
        return members;
    }

    Status add_node_set(const ConfLine& line) {
        return members_of(line).map([&](const std::vector<NodeIndex>& members) {
            groups_[std::string(*line.find("NodeSet"))] = members;
        });
    }

    Status add_partition(const ConfLine& line) {
        return members_of(line).map([&](const std::vector<NodeIndex>& members) {
            machine_.partitions.push_back({std::string(*line.find("PartitionName")), members});
        });
    }

    Status add_licenses(std::string_view licenses) {
        for (const std::string_view license : split(licenses, ",;")) {
            const auto [name, size] = split_once(license, ':');
            const auto count = size.empty() ? 1 : parse_amount("", size);
            if (!count) {
                return fail("{} is not a license such as power:650", excerpt(license));
            }
            if (const auto added = add_resource(machine_, resource_name(name), *count); !added) {
                return failure_of(added);
            }
        }
        return {};
    }

    Site& machine_;
    std::map<std::string, std::vector<NodeIndex>> groups_; // each node, each node set, and ALL
    std::map<std::string, std::vector<NodeIndex>> by_feature_;
    std::size_t members_ = 0;
    bool counts_memory_ = true;
};

} // namespace

Status read_machine(const SlurmConf& conf, Site& site) {
    return MachineReader(site).read(conf);
}

} // namespace fathom::select
