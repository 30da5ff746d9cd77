// Shows a step the platforms and devices of its view, and only its share of the board's memory.
#include "gres/layer/programs.hpp"
#include "gres/layer/view.hpp"

#include <algorithm>

namespace fathom::vfpga::layer {
namespace {

template <typename Handle>
cl_int give_list(const std::vector<Handle>& list, cl_uint room, Handle* handles, cl_uint* count,
                 cl_int if_empty) {
    if ((handles == nullptr && count == nullptr) || (handles != nullptr && room == 0)) {
        return CL_INVALID_VALUE;
    }
    if (handles != nullptr) {
        std::copy_n(list.begin(), std::min<std::size_t>(room, list.size()), handles);
    }
    if (count != nullptr) {
        *count = list.size();
    }
    return list.empty() ? if_empty : CL_SUCCESS;
}

cl_int get_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    return give_list(view().platforms, room, platforms, count, CL_PLATFORM_NOT_FOUND_KHR);
}

cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                   cl_device_id* devices, cl_uint* count) {
    if (platform == nullptr && view().platforms.empty()) {
        return CL_INVALID_PLATFORM;
    }
    platform = platform != nullptr ? platform : view().platforms.front();
    const auto shown = view().devices.find(platform);
    if (shown == view().devices.end()) {
        return next.clGetDeviceIDs(platform, type, room, devices, count);
    }
    cl_uint ignored = 0;
    const cl_int status = next.clGetDeviceIDs(platform, type, 0, nullptr, &ignored);
    if (status != CL_SUCCESS && status != CL_DEVICE_NOT_FOUND) {
        return status;
    }
    std::vector<cl_device_id> list;
    for (cl_device_id device : shown->second) {
        const auto its_type = query<cl_device_type>(next.clGetDeviceInfo, device, CL_DEVICE_TYPE);
        const cl_device_type as_default = device == shown->second[0] ? CL_DEVICE_TYPE_DEFAULT : 0;
        if ((((its_type & ~CL_DEVICE_TYPE_DEFAULT) | as_default) & type) != 0) {
            list.push_back(device);
        }
    }
    return give_list(list, room, devices, count, CL_DEVICE_NOT_FOUND);
}

cl_int get_device_info(cl_device_id device, cl_device_info name, std::size_t size, void* value,
                       std::size_t* size_needed) {
    if (name == CL_DEVICE_PARENT_DEVICE && view().is_region(device)) {
        return answer(cl_device_id(), size, value, size_needed);
    }
    const cl_int status = next.clGetDeviceInfo(device, name, size, value, size_needed);
    if ((name == CL_DEVICE_GLOBAL_MEM_SIZE || name == CL_DEVICE_MAX_MEM_ALLOC_SIZE) &&
        status == CL_SUCCESS && value != nullptr && view().own_memory() != 0 &&
        view().is_own(device)) {
        // XRT reports 0 where it does not know.
        auto& bytes = *static_cast<cl_ulong*>(value);
        bytes = bytes == 0 ? view().own_memory() : std::min(bytes, view().own_memory());
    }
    return status;
}

// A program takes its regions for a root device, whose references are not counted.
template <auto entry>
cl_int count_device(cl_device_id device) {
    return view().is_region(device) ? CL_SUCCESS : (next.*entry)(device);
}

// Asked for the devices of a context or a program, PoCL names the parent of a sub-device.
template <auto entry, cl_uint devices_query, typename Handle>
cl_int get_info_of(Handle handle, cl_uint name, std::size_t size, void* value,
                   std::size_t* size_needed) {
    std::size_t written = 0;
    const cl_int status = (next.*entry)(handle, name, size, value, &written);
    if (status == CL_SUCCESS && size_needed != nullptr) {
        *size_needed = written;
    }
    if (status == CL_SUCCESS && name == devices_query && value != nullptr && view().partitioned) {
        std::ranges::replace(std::span(static_cast<cl_device_id*>(value), written / sizeof(void*)),
                             view().partitioned, view().devices.at(view().own_platform).front());
    }
    return status;
}

// The runtime would put all of its devices into the context.
cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    ContextCallback callback, void* data, cl_int* status) {
    if (properties == nullptr && view().platforms.empty()) {
        return refuse(status, CL_INVALID_PLATFORM);
    }
    cl_platform_id platform = properties == nullptr ? view().platforms.front() : nullptr;
    const std::array<cl_context_properties, 3> by_default{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
    for (const auto* pair = properties; pair != nullptr && pair[0] != 0; pair += 2) {
        if (pair[0] == CL_CONTEXT_PLATFORM && platform == nullptr) {
            platform = reinterpret_cast<cl_platform_id>(pair[1]);
        }
    }
    if (!view().devices.contains(platform)) {
        return next.clCreateContextFromType(properties != nullptr ? properties : by_default.data(),
                                            type, callback, data, status);
    }
    std::vector<cl_device_id> devices(view().devices.at(platform).size() + 1);
    cl_uint count = 0;
    if (const cl_int found = get_devices(platform, type, devices.size(), devices.data(), &count)) {
        return refuse(status, found);
    }
    return create_context(properties, count, devices.data(), callback, data, status);
}

} // namespace

void hook_devices(Table& table) {
    table.clGetPlatformIDs = guarded<get_platforms>;
    table.clGetDeviceIDs = guarded<get_devices>;
    table.clGetDeviceInfo = guarded<get_device_info>;
    table.clCreateContextFromType = guarded<create_context_from_type>;
    if (ticket().own_board().mode == BoardMode::regions) {
        table.clRetainDevice = guarded<count_device<&Table::clRetainDevice>>;
        table.clReleaseDevice = guarded<count_device<&Table::clReleaseDevice>>;
        table.clGetContextInfo =
            guarded<get_info_of<&Table::clGetContextInfo, CL_CONTEXT_DEVICES, cl_context>>;
        table.clGetProgramInfo =
            guarded<get_info_of<&Table::clGetProgramInfo, CL_PROGRAM_DEVICES, cl_program>>;
    }
}

} // namespace fathom::vfpga::layer
