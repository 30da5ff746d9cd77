// The GRES plugin's work in slurmd and slurmstepd.
#include "plugins/gres/node.hpp"

#include "common/hostlist.hpp"
#include "gres/gres_conf.hpp"
#include "gres/node/admission.hpp"

#include <cstdlib>

namespace fathom::gres {
namespace {

std::string text_for_steps;
Descriptor announcement;

Status announce_boards(const Settings& settings, const std::string& node,
                       std::span<const vfpga::Board> boards) {
    return vfpga::Folders::make(settings)
        .and_then([&](const auto& folders) { return announce(folders, node, boards); })
        .map([](Descriptor file) { announcement = std::move(file); });
}

} // namespace

Status load_boards(const std::string& node, std::span<const Line> lines) {
    text_for_steps.clear();
    announcement = {};
    const auto parsed = load_settings();
    if (lines.empty()) {
        // The node may have had boards, whose state is then withdrawn.
        const bool had_some = parsed && vfpga::has_announced(parsed->settings, node);
        return had_some ? announce_boards(parsed->settings, node, {}) : Status();
    }
    std::vector<vfpga::SlurmRecord> records;
    for (const Line& line : lines) {
        records.push_back({line.type, line.count});
    }
    const auto declared = vfpga::DeclaredBoards::read(vfpga::gres_conf_path());
    vfpga::NodeBoards found{declared.value_or(vfpga::DeclaredBoards()).of(node, records),
                            declared ? "" : declared.error().message};
    for (std::size_t index = 0; !declared && index < found.boards.size(); ++index) {
        auto files = expand_hostlist(lines[index].files);
        if (files && files->size() == found.boards[index].slots()) {
            found.boards[index].files = std::move(*files);
        }
    }
    text_for_steps = to_text(found);
    if (!declared) {
        return failure_of(declared);
    }
    return parsed ? announce_boards(parsed->settings, node, found.boards) : failure_of(parsed);
}

const std::string& boards_text() {
    return text_for_steps;
}

std::vector<DeviceFile> receive_boards(const std::string& text) {
    ::setenv(vfpga::boards_variable, text.c_str(), 1);
    ::unsetenv(vfpga::slots_variable);
    std::vector<DeviceFile> devices;
    for (const vfpga::Board& board : vfpga::parse_node_boards(text).boards) {
        for (unsigned slot = 0; slot < board.slots(); ++slot) {
            for (const std::string& path : {board.files[slot], board.control_file}) {
                // The cgroup must not deny the stand-in to the jobs that have no slot.
                if (!path.empty() && path != vfpga::no_device_file) {
                    devices.push_back({board.first_slot + slot, path});
                }
            }
        }
    }
    return devices;
}

void pass_on_slots(std::span<const unsigned> slots, bool has_any) {
    // Without File= Slurm only counts slots, and the step is refused with the reason.
    std::string numbers = has_any && slots.empty() ? "unnumbered" : "";
    for (const unsigned slot : slots) {
        numbers += fmt::format("{},", slot);
    }
    ::setenv(vfpga::slots_variable, numbers.c_str(), 1);
}

} // namespace fathom::gres
