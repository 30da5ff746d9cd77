// What the kernel's drivers tell of boards.
#include "gres/sysfs.hpp"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace fathom::vfpga {
namespace {

// The drivers number their folders by instance, as in rom.u.0 and dfl-fme.3.
constexpr const char* dfl_engine = "fpga_region/region*/dfl-fme.*";

std::vector<Path> matches_in(const Path& folder, const Path& pattern) {
    glob_t found{};
    ::glob((folder / pattern).c_str(), 0, nullptr, &found);
    std::vector<Path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    ::globfree(&found);
    return paths;
}

std::string attribute(const Path& folder, const Path& pattern) {
    const auto paths = matches_in(folder, pattern);
    return paths.empty() ? "" : std::string(trim(read_file(paths.front(), 4096).value_or("")));
}

// In decimal, or after 0x in hexadecimal.
std::optional<std::uint64_t> numeric_attribute(const Path& folder, const Path& pattern) {
    const std::string text = attribute(folder, pattern);
    char* end = nullptr;
    const auto number = std::strtoull(text.c_str(), &end, 0);
    return text.empty() || *end != '\0' ? std::nullopt : std::optional<std::uint64_t>(number);
}

Path pci_folder(const Path& sysfs) {
    return sysfs / "bus/pci/devices";
}

std::optional<Board> amd_board(const Path& device, unsigned slots) {
    // The card's other function, for management, has mgmt_pf instead.
    const auto nodes = matches_in(device, "drm/renderD*");
    if (matches_in(device, "user_pf").empty() || nodes.empty()) {
        return std::nullopt;
    }
    Board board{.platform = "xilinx", .shell = attribute(device, "rom.*/VBNV")};
    const auto parts = split(board.shell, "_:");
    board.type = parts.size() > 1 ? lowercase(parts[1]) : "amd";
    board.files.assign(slots, "/dev/dri" / nodes.front().filename());
    board.interfaces = attribute(device, "interface_uuids");
    std::ranges::replace(board.interfaces, '\n', '+');
    const auto stamp = numeric_attribute(device, "rom.*/timestamp").value_or(0);
    if (board.interfaces.empty() && stamp != 0) {
        board.interfaces = fmt::format("{:x}", stamp);
    }
    return board;
}

std::optional<Board> intel_board(const Path& device, unsigned slots) {
    const auto engines = matches_in(device, dfl_engine);
    auto ports = matches_in(device, "fpga_region/region*/dfl-port.*");
    if (engines.empty() || ports.empty()) {
        return std::nullopt;
    }
    Board board{.type = "dfl",
                .mode = ports.size() > 1 ? BoardMode::regions : BoardMode::turns,
                .control_file = "/dev" / engines.front().filename(),
                .platform = "fpga"};
    std::ranges::sort(ports, {}, [](const Path& port) { return numeric_attribute(port, "id"); });
    ports.resize(ports.size() > 1 ? ports.size() : slots, ports.front());
    for (const Path& port : ports) {
        board.files.push_back("/dev" / port.filename());
    }
    return board;
}

} // namespace

std::vector<Board> discover_boards(const Path& sysfs, unsigned slots) {
    std::vector<Board> boards;
    for (const Path& device : matches_in(pci_folder(sysfs), "*")) {
        auto board = amd_board(device, slots);
        board = board ? board : intel_board(device, slots);
        if (board) {
            board->name = fmt::format("fpga{}", boards.size());
            board->pci = device.filename();
            // Intel's runtime tells no PCI address, and makes a device of each port.
            for (const Board& earlier : boards) {
                if (earlier.type == "dfl" && board->type == "dfl") {
                    board->device += earlier.mode == BoardMode::regions ? earlier.slots() : 1;
                }
            }
            boards.push_back(std::move(*board));
        }
    }
    return boards;
}

std::string fault_of(const Board& board, const Path& sysfs) {
    for (const std::string& file : board.device_files()) {
        if (::access(file.c_str(), F_OK) != 0 && errno == ENOENT) {
            return fmt::format("{} is missing", file);
        }
    }
    if (board.pci.empty()) {
        return "";
    }
    const Path device = pci_folder(sysfs) / board.pci;
    if (::access(device.c_str(), F_OK) != 0) {
        return fmt::format("nothing is at {} on the PCI bus", board.pci);
    }
    if (numeric_attribute(device, "dev_offline").value_or(0) != 0) {
        return "the driver has taken it offline";
    }
    if (numeric_attribute(device, "ready") == 0) {
        return "the driver says that it is not ready";
    }
    const auto errors = numeric_attribute(device, Path(dfl_engine) / "errors/catfatal_errors");
    return errors.value_or(0) != 0 ? fmt::format("it reports fatal errors ({:#x})", *errors) : "";
}

std::optional<double> watts_of(const Board& board, const Path& sysfs) {
    if (board.pci.empty()) {
        return std::nullopt;
    }
    const Path device = pci_folder(sysfs) / board.pci;
    auto microwatts = numeric_attribute(device, "xmc.*/xmc_power");
    if (!microwatts) {
        microwatts = numeric_attribute(device, Path(dfl_engine) / "hwmon/hwmon*/power1_input");
    }
    // A board without the sensor reads 0.
    return microwatts.value_or(0) == 0 ? std::nullopt : std::optional(*microwatts / 1e6);
}

} // namespace fathom::vfpga
