// Boards, sysfs trees and damaged bytes for the unit tests.
#pragma once

#include "gres/board.hpp"
#include "tests/support/scratch.hpp"

#include <random>

namespace fathom::test {

inline vfpga::Board plain_board(unsigned slots, const std::string& name = "fpga0") {
    return {.name = name, .files = std::vector<std::string>(slots, "/dev/null")};
}

inline std::string mutated(std::string bytes, std::mt19937& random) {
    for (unsigned count = 1 + random() % 6; count > 0 && !bytes.empty(); --count) {
        const std::size_t place = random() % bytes.size();
        switch (random() % 8) {
        case 0:
            bytes.resize(place);
            break;
        case 1:
            bytes.insert(place, bytes.substr(random() % bytes.size(), 24));
            break;
        case 2:
            bytes.replace(place, 4, 4, '\xff');
            break;
        default:
            bytes[place] = static_cast<char>(random());
        }
    }
    return bytes;
}

// The names and formats are those of XRT 2.13's xocl driver (userpf/xocl_sysfs.c, and
// feature_rom.c and xmc.c in subdev/), and of Linux's sysfs-platform-dfl-fme and -port.
struct Sysfs : Scratch {
    void set(const std::string& address, const Path& file, std::string_view text) const {
        write(Path("bus/pci/devices") / address / file, text);
    }

    void add_alveo(const std::string& bus, int render_node) const {
        const std::string user = "0000:" + bus + ":00.1";
        set("0000:" + bus + ":00.0", "mgmt_pf", "");
        set("0000:" + bus + ":00.0", "rom.m.0/VBNV", "xilinx_u250_gen3x16_xdma_shell_4_1\n");
        set(user, "user_pf", "");
        set(user, fmt::format("drm/renderD{}/dev", render_node), "226:128\n");
        set(user, "rom.u.0/VBNV", "xilinx_u250_gen3x16_xdma_shell_4_1\n");
        set(user, "rom.u.0/timestamp", "0\n");
        set(user, "interface_uuids", "807a580e5f507d48484d26c2217aa787\n");
        set(user, "ready", "0x1\n");
        set(user, "dev_offline", "0\n");
        set(user, "xmc.u.12582912/xmc_power", "40000000\n");
    }

    void add_dfl(const std::string& address, int engine, int first_port, int ports) const {
        const Path region = fmt::format("fpga_region/region{}", engine);
        const Path folder = region / fmt::format("dfl-fme.{}", engine);
        set(address, folder / "errors/catfatal_errors", "0x0\n");
        set(address, folder / "hwmon/hwmon1/name", "dfl_fme_thermal\n");
        set(address, folder / "hwmon/hwmon2/power1_input", "25000000\n");
        for (int port = 0; port < ports; ++port) {
            set(address, region / fmt::format("dfl-port.{}/id", first_port + port),
                fmt::format("{}\n", port));
        }
    }
};

} // namespace fathom::test
