// sfathom check: are the boards well declared, and do their nodes run the GRES plugin and fathomd?
#include "gres/gres_conf.hpp"
#include "gres/status.hpp"
#include "tools/sfathom/checks/check.hpp"
#include "tools/sfathom/checks/patience.hpp"

#include <algorithm>
#include <thread>

namespace fathom::cli {
namespace {

using NodeSlots = std::map<std::string, unsigned>;

bool lists(std::string_view list, std::string_view word) {
    return std::ranges::any_of(split(list, ","),
                               [&](auto item) { return equal_ignoring_case(item, word); });
}

std::string first_and_more(std::span<const std::string> nodes) {
    return nodes.size() == 1 ? nodes.front()
                             : fmt::format("{} and {} more", nodes.front(), nodes.size() - 1);
}

bool confines_devices(const Site& site) {
    const auto cgroups = read_conf(site.conf.path.parent_path() / "cgroup.conf");
    return site.conf.value_of("TaskPlugin").find("cgroup") != std::string_view::npos && cgroups &&
           parse_switch(cgroups->value_of("ConstrainDevices")).value_or(false);
}

void check_declarations(const NodeSlots& nodes, std::vector<Finding>& findings) {
    const auto declared = vfpga::DeclaredBoards::read(vfpga::gres_conf_path());
    if (!declared) {
        if (declared.error().code != ENOENT) {
            findings.push_back({Verdict::broken, declared.error().message,
                                "sfathom boards --gres-conf prints the lines for a host"});
        }
        return;
    }
    for (const auto& [node, configured] : nodes) {
        unsigned slots = 0;
        for (const vfpga::Board& board : declared->of(node)) {
            slots += board.slots();
        }
        if (slots != configured) {
            findings.push_back(
                {slots == 0 ? Verdict::warning : Verdict::broken,
                 fmt::format("{} has {} slots in slurm.conf and {} in this host's gres.conf", node,
                             configured, slots),
                 "Give every host one gres.conf, with the lines from sfathom boards --gres-conf"});
            return;
        }
    }
}

// slurmd announces its boards only from within the plugin, and fathomd passes that on.
std::vector<std::string> silent_nodes(const NodeSlots& nodes,
                                      std::span<const vfpga::BoardState> states) {
    NodeSlots silent = nodes;
    for (const vfpga::BoardState& state : states) {
        if (state.plugin_live && !state.is_stale()) {
            silent.erase(state.node);
        }
    }
    std::vector<std::string> names;
    names.reserve(silent.size());
    for (const auto& entry : silent) {
        names.push_back(entry.first);
    }
    return names;
}

Result<std::vector<vfpga::BoardState>> await_states(const Path& store, const NodeSlots& nodes) {
    const auto read = [store] {
        return Result<std::vector<vfpga::BoardState>>(vfpga::read_board_states(store));
    };
    auto states = unless_hung(store, read);
    // The daemons may have started this moment.
    for (int tries = 0; tries < 10 && states && !silent_nodes(nodes, *states).empty(); ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        states = unless_hung(store, read);
    }
    return states;
}

void check_nodes(const Site& site, const NodeSlots& nodes, std::vector<Finding>& findings) {
    auto read = site.store.and_then([&] { return await_states(site.settings.store, nodes); });
    if (!read) {
        findings.push_back({Verdict::broken, "no word of the boards: " + read.error().message});
        return;
    }
    std::vector<vfpga::BoardState>& states = *read;
    std::erase_if(states, [&](const auto& state) { return !nodes.contains(state.node); });
    const auto silent = silent_nodes(nodes, states);
    if (silent.size() < nodes.size()) {
        findings.push_back(
            {Verdict::good, fmt::format("slurmd runs the plugin, and fathomd the "
                                        "broker, on {} of {} nodes with boards",
                                        nodes.size() - silent.size(), nodes.size())});
    }
    if (!silent.empty()) {
        findings.push_back({silent.size() == nodes.size() ? Verdict::broken : Verdict::warning,
                            "no word of the boards from " + first_and_more(silent),
                            "There, start fathomd, and slurmd with Fathom's folder in PluginDir"});
    }
    bool has_device_files = false;
    for (const vfpga::BoardState& state : states) {
        has_device_files = has_device_files || !state.board.device_files().empty();
        if (!state.fault.empty()) {
            findings.push_back(
                {Verdict::warning, fmt::format("board {} of {} has failed, and gets no jobs: {}",
                                               state.board.name, state.node, state.fault)});
        }
    }
    if (has_device_files && !confines_devices(site)) {
        findings.push_back({Verdict::warning, "any job can open any board's device file",
                            "Set TaskPlugin=task/cgroup, and ConstrainDevices=yes in cgroup.conf"});
    }
}

std::vector<Finding> check_gres(const Site& site) {
    const NodeSlots nodes = vfpga::configured_slots(site.conf);
    if (nodes.empty()) {
        return {{Verdict::unused, "no node has Gres=vfpga",
                 "On a host with FPGA boards, run sfathom boards --gres-conf"}};
    }
    if (!lists(site.conf.value_of("GresTypes"), vfpga::gres_name)) {
        return {{Verdict::broken, "Slurm does not know the nodes' Gres=vfpga",
                 "Add vfpga to GresTypes in " + site.conf.path.native()}};
    }
    std::vector<Finding> findings;
    check_declarations(nodes, findings);
    check_nodes(site, nodes, findings);
    if (site.conf.value_of("AccountingStorageType").ends_with("slurmdbd") &&
        !lists(site.conf.value_of("AccountingStorageTRES"), "gres/vfpga")) {
        findings.push_back(
            {Verdict::warning, "sacct does not show jobs' slots",
             "Add gres/vfpga to AccountingStorageTRES in " + site.conf.path.native()});
    }
    return findings;
}

const CheckRegistration gres_check({"gres", check_gres});

} // namespace
} // namespace fathom::cli
