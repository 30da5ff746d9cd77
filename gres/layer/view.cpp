// Which OpenCL devices a step may see.
#include "gres/layer/view.hpp"

#include <algorithm>
#include <cstdio>

namespace fathom::vfpga::layer {
namespace {

using Devices = std::vector<cl_device_id>;
using Text = std::array<char, 256>;

std::vector<cl_platform_id> all_platforms() {
    cl_uint count = 0;
    next.clGetPlatformIDs(0, nullptr, &count);
    std::vector<cl_platform_id> platforms(count);
    if (count > 0) {
        next.clGetPlatformIDs(count, platforms.data(), nullptr);
    }
    return platforms;
}

cl_platform_id platform_of(const Board& board, std::span<const cl_platform_id> platforms) {
    for (cl_platform_id platform : platforms) {
        const auto name = query<Text>(next.clGetPlatformInfo, platform, CL_PLATFORM_NAME);
        if (lowercase(name.data()).find(lowercase(board.platform)) != std::string::npos) {
            return platform;
        }
    }
    return nullptr;
}

// Empty if the runtime does not tell.
std::string pci_address_of(cl_device_id device, const Board& board) {
    constexpr cl_device_info xilinx_pcie_bdf = 0x1120;
    if (equal_ignoring_case(board.platform, "xilinx")) {
        return query<Text>(next.clGetDeviceInfo, device, xilinx_pcie_bdf).data();
    }
    const auto place =
        query<cl_device_pci_bus_info_khr>(next.clGetDeviceInfo, device, CL_DEVICE_PCI_BUS_INFO_KHR);
    return place.pci_bus == 0 ? ""
                              : fmt::format("{:04x}:{:02x}:{:02x}.{:x}", place.pci_domain,
                                            place.pci_bus, place.pci_device, place.pci_function);
}

// The devices that make up a board: one, or one for each region.
Devices match(const Board& board, const Devices& devices, Slots own) {
    Devices found;
    bool tells_addresses = false;
    for (cl_device_id device : board.pci.empty() ? Devices() : devices) {
        const std::string address = pci_address_of(device, board);
        tells_addresses = tells_addresses || !address.empty();
        if (equal_ignoring_case(address, board.pci)) {
            found.push_back(device);
        }
    }
    if (tells_addresses) {
        return found;
    }
    // A runtime leaves out the devices that the cgroup denies it, which shifts their numbers.
    const bool has_ports = board.files.front() != board.files.back();
    const unsigned count = has_ports ? board.slots() : 1;
    if (!board.device_files().empty() && devices.size() <= (has_ports ? count_of(own) : 1)) {
        return own != 0 ? devices : Devices();
    }
    for (unsigned part = 0; part < count && board.device + part < devices.size(); ++part) {
        if (own == 0 || !has_ports || (own & slot_range(part, 1)) != 0) {
            found.push_back(devices[board.device + part]);
        }
    }
    return found;
}

void show_own(View& view, cl_platform_id platform, Devices devices) {
    const Board& board = ticket().own_board();
    view.own_platform = platform;
    view.board_memory = board.memory != 0 ? board.memory
                                          : query<cl_ulong>(next.clGetDeviceInfo, devices.front(),
                                                            CL_DEVICE_GLOBAL_MEM_SIZE);
    if (board.mode == BoardMode::regions && board.files.front() != board.files.back()) {
        // Each port is a device with memory of its own.
        view.board_memory = board.memory;
    } else if (board.mode == BoardMode::regions && !ticket().whole_board()) {
        Devices parts;
        for (Slots left = ticket().slots; left != 0; left &= ~first_run(left)) {
            parts.push_back(sub_device(devices.front(), first_run(left)));
        }
        if (std::ranges::count(parts, nullptr) == 0) {
            view.partitioned = devices.front();
            devices = parts;
        }
    }
    view.devices[platform] = std::move(devices);
}

View look_around() {
    View view{.platforms = all_platforms()};
    for (const Board& board : ticket().boards) {
        const bool is_own = ticket().slots != 0 && &board == &ticket().own_board();
        cl_platform_id platform = platform_of(board, view.platforms);
        const Devices all = platform ? devices_of(platform, CL_DEVICE_TYPE_ALL) : Devices();
        const Devices found = match(board, all, is_own ? ticket().slots : 0);
        if (is_own && found.empty()) {
            std::fprintf(stderr, "fathom: no OpenCL device matches %s in gres.conf\n",
                         flags_of(board).line().c_str());
        } else if (is_own) {
            show_own(view, platform, found);
        } else if (!found.empty() && platform != view.own_platform) {
            std::erase_if(view.devices.try_emplace(platform, all).first->second,
                          [&](cl_device_id device) { return std::ranges::count(found, device); });
        }
    }
    std::erase_if(view.platforms, [&](cl_platform_id platform) {
        return view.devices.contains(platform) && view.devices.at(platform).empty();
    });
    std::ranges::stable_partition(view.platforms,
                                  [&](cl_platform_id it) { return it == view.own_platform; });
    return view;
}

} // namespace

bool View::is_own(cl_device_id device) const {
    return own_platform != nullptr &&
           query<cl_platform_id>(next.clGetDeviceInfo, device, CL_DEVICE_PLATFORM) == own_platform;
}

bool View::is_region(cl_device_id device) const {
    return partitioned != nullptr && std::ranges::count(devices.at(own_platform), device) != 0;
}

std::uint64_t View::own_memory() const {
    const Ticket& step = ticket();
    return step.whole_board() ? 0 : board_memory / step.own_board().slots() * count_of(step.slots);
}

const View& view() {
    static const View& the_view = *new View(look_around());
    return the_view;
}

Devices devices_of(cl_platform_id platform, cl_device_type type) {
    cl_uint count = 0;
    if (next.clGetDeviceIDs(platform, type, 0, nullptr, &count) != CL_SUCCESS || count == 0) {
        return {};
    }
    Devices devices(count);
    next.clGetDeviceIDs(platform, type, count, devices.data(), nullptr);
    return devices;
}

cl_device_id sub_device(cl_device_id board, Slots regions) {
    const auto units = query<cl_uint>(next.clGetDeviceInfo, board, CL_DEVICE_MAX_COMPUTE_UNITS) /
                       ticket().own_board().slots();
    // A partition starts at the first unit, so one that is thrown away skips the regions before.
    std::vector<cl_device_partition_property> counts{CL_DEVICE_PARTITION_BY_COUNTS};
    if (const unsigned before = std::countr_zero(regions); before > 0) {
        counts.push_back(before * units);
    }
    counts.push_back(count_of(regions) * units);
    Devices parts(counts.size() - 1);
    counts.insert(counts.end(), {CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0});
    if (units == 0 ||
        next.clCreateSubDevices(board, counts.data(), parts.size(), parts.data(), nullptr) != 0) {
        return nullptr;
    }
    if (parts.size() > 1) {
        next.clReleaseDevice(parts.front());
    }
    return parts.back();
}

} // namespace fathom::vfpga::layer
