// sfathom boards: the cluster's FPGA boards and their tenants, or this host's lines for gres.conf.
#include "common/folders.hpp"
#include "gres/gres_conf.hpp"
#include "gres/locality.hpp"
#include "gres/status.hpp"
#include "gres/sysfs.hpp"
#include "tools/sfathom/report/listing.hpp"
#include "tools/sfathom/report/site.hpp"
#include "tools/wording/wording.hpp"

#include <algorithm>

namespace fathom::cli {
namespace {

using vfpga::Board;

constexpr unsigned default_slots = 4;

Result<std::vector<Board>> boards_of_host(const Arguments& arguments) {
    const auto typed = arguments.value("slots");
    const unsigned slots = typed ? parse_number<unsigned>(*typed).value_or(0) : default_slots;
    if (slots == 0 || slots > vfpga::most_slots) {
        return fail("--slots takes a number from 1 to {}, not '{}'", vfpga::most_slots, *typed);
    }
    const Path sysfs = arguments.value("sysfs").value_or(vfpga::real_sysfs);
    std::vector<Board> boards = vfpga::discover_boards(sysfs, slots);
    Status named;
    for (const auto& [flag, value] : arguments.flags) {
        if (flag == "opencl" && named) {
            const auto [platform, device] = split_once(value, ':');
            boards.push_back({.name = fmt::format("fpga{}", boards.size()), .type = "opencl"});
            boards.back().files.assign(slots, std::string(vfpga::no_device_file));
            named = apply_flags(boards.back(),
                                vfpga::Words().add("platform", platform).add("device", device));
        }
    }
    for (Board& board : boards) {
        named = named.and_then([&] {
            return apply_flags(board,
                               vfpga::Words().add("mode", arguments.value("mode").value_or("")));
        });
    }
    return named.map([&] { return boards; });
}

Result<int> print_gres_conf(std::span<const Board> boards, const std::string& node) {
    if (boards.empty()) {
        return fail("sysfs shows no board of AMD's xocl or Intel's DFL driver; declare another "
                    "device with --opencl");
    }
    std::vector<std::pair<std::string, unsigned>> types;
    for (const Board& board : boards) {
        const auto known =
            std::ranges::find(types, board.type, &decltype(types)::value_type::first);
        (known == types.end() ? types.emplace_back(board.type, 0) : *known).second += board.slots();
    }
    std::string gres;
    for (const auto& [type, slots] : types) {
        gres += fmt::format("{}{}:{}:{}", gres.empty() ? "" : ",", vfpga::gres_name, type, slots);
    }
    fmt::print("# In slurm.conf: GresTypes={}, and Gres={} for {}\n", vfpga::gres_name, gres, node);
    const auto places = vfpga::locate_boards(boards);
    for (std::size_t index = 0; index < boards.size(); ++index) {
        if (places[index].numa_node) {
            fmt::print("# {} is on NUMA node {}\n", boards[index].name, *places[index].numa_node);
        }
        fmt::print("{}\n", gres_conf_line(node, boards[index], places[index].cores));
    }
    return 0;
}

std::string condition_of(const vfpga::BoardState& state) {
    if (state.is_stale()) {
        return fmt::format("no word for {}", format_duration(now() - state.updated));
    }
    if (!state.fault.empty()) {
        return "failed: " + state.fault;
    }
    return state.plugin_live ? "ok" : "slurmd is down";
}

std::string tenants_of(const vfpga::BoardState& state) {
    std::string text;
    for (const vfpga::TenantState& tenant : state.tenants) {
        const double busy = tenant.held.count() > 0 ? tenant.busy / tenant.held : 0;
        const std::string job = tenant.job_id != 0 ? std::to_string(tenant.job_id) : "private";
        text += fmt::format("{}{} ({}, {:.0f}% busy{})", text.empty() ? "" : ", ", job,
                            counted(tenant.slots, "slot"), 100 * busy,
                            tenant.bypassed ? ", around the layer" : "");
    }
    return text;
}

std::vector<report::Value> row_of(const vfpga::BoardState& state, const std::string& condition) {
    return {state.node,
            state.board.name,
            state.board.type,
            state.board.pci,
            std::string(name_of(state.board.mode)),
            std::int64_t{state.board.slots()},
            std::int64_t{state.slots_in_use()},
            state.image,
            condition,
            tenants_of(state)};
}

Result<int> print_boards(const Arguments& arguments, std::span<const Board> local,
                         const std::string& node) {
    // Boards can be found before Slurm is configured.
    const auto site = report::open_site_store();
    if (!site && load_settings()) {
        report::warn(site.error().message);
    }
    const auto states =
        site ? vfpga::read_board_states(site->store.top()) : std::vector<vfpga::BoardState>();
    std::vector<std::vector<report::Value>> rows;
    rows.reserve(states.size());
    for (const vfpga::BoardState& state : states) {
        rows.push_back(row_of(state, condition_of(state)));
    }
    for (const Board& board : local) {
        if (std::ranges::none_of(states, [&](const vfpga::BoardState& state) {
                return state.node == node && state.board.pci == board.pci;
            })) {
            rows.push_back(row_of({node, board}, "not in use: see --gres-conf"));
        }
    }
    const std::vector<report::Column> columns{
        {"Node", -64, true},        {"Board", -32, true},       {"Type", -32, true, true},
        {"PCI", -16, true, true},   {"Mode", -12, true},        {"Slots", 5, true},
        {"InUse", 5, true},         {"Image", -12, true, true}, {"State", -100, true},
        {"Jobs", -4096, true, true}};
    return report::print_rows(arguments, "boards", columns, rows).map([] { return 0; });
}

Result<int> run_boards(const Arguments& arguments) {
    const std::string node(arguments.value("node").value_or(split_once(host_name(), '.').first));
    return boards_of_host(arguments).and_then([&](const std::vector<Board>& boards) {
        return arguments.has("gres-conf") ? print_gres_conf(boards, node)
                                          : print_boards(arguments, boards, node);
    });
}

constexpr Flag flags[] = {
    {"gres-conf", '\0', "", "Print the lines of gres.conf for this host's boards"},
    {"slots", '\0', "N", "Give each board without regions N slots (default 4)"},
    {"mode", '\0', "MODE", "Use shared-image, turns or regions, whatever the driver suggests"},
    {"opencl", '\0', "PLATFORM[:N]",
     "Add device N of the OpenCL platform with this word in its name, as a board"},
    {"node", '\0', "NAME", "This host's name in Slurm, if it is not its host name"},
    {"sysfs", '\0', "FOLDER", "Look for boards in this copy of /sys"},
    {"noheader", 'n', "", "Leave out the header"},
    {"parsable2", 'P', "", "Put | between cells"},
    {"json", '\0', "", "Print JSON"},
};

const Registration registration({
    .name = "boards",
    .summary = "Show FPGA boards and their tenants, or print gres.conf for this host",
    .flags = flags,
    .run = run_boards,
});

} // namespace
} // namespace fathom::cli
