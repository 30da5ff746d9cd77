// What the layer's files have in common: the runtime below, the step's ticket and its session.
#pragma once

#include "gres/layer/session.hpp"
#include "gres/ticket.hpp"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_layer.h>

#include <tuple>
#include <type_traits>

namespace fathom::vfpga::layer {

// The next layer, or the loader. XRT leaves the entries for most of OpenCL 2.0 and later null, and
// the loader calls them all the same, so the layer's own calls keep to OpenCL 1.2.
extern cl_icd_dispatch next;

using Table = cl_icd_dispatch;

const Ticket& ticket();

// Starts with the first context on the board.
Session& session();

// Each file puts its functions into the layer's table. What stays null is passed through.
void hook_devices(Table& table);
void hook_objects(Table& table);
void hook_programs(Table& table);
void hook_memory(Table& table);
void hook_kernels(Table& table);

// For the functions that return a handle, and their status through a pointer.
inline std::nullptr_t refuse(cl_int* status, cl_int code) {
    if (status != nullptr) {
        *status = code;
    }
    return nullptr;
}

// For the functions that answer a query.
template <typename Value>
cl_int answer(const Value& value, std::size_t size, void* place, std::size_t* size_needed) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
    constexpr std::size_t needed = sizeof(Value);
    if (place != nullptr && size < needed) {
        return CL_INVALID_VALUE;
    }
    if (place != nullptr) {
        *static_cast<Value*>(place) = value;
    }
    if (size_needed != nullptr) {
        *size_needed = needed;
    }
    return CL_SUCCESS;
}

// Asks the runtime, as in query<cl_uint>(next.clGetDeviceInfo, device, name). Zero if it refuses.
template <typename Value, typename Getter, typename Handle>
Value query(Getter getter, Handle handle, cl_uint name) {
    Value value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
    const cl_int status = getter(handle, name, sizeof(Value), static_cast<void*>(&value), nullptr);
    return status == CL_SUCCESS ? value : Value();
}

// `function`, behind a barrier for exceptions. Only allocation throws.
template <auto function, typename Returned, typename... Parameters>
Returned guarded(Parameters... arguments) noexcept {
    try {
        return function(arguments...);
    } catch (...) {
        const auto last = std::get<sizeof...(Parameters) - 1>(std::tuple(arguments...));
        if constexpr (std::is_same_v<Returned, cl_int>) {
            return CL_OUT_OF_HOST_MEMORY;
        } else if constexpr (std::is_same_v<decltype(last), cl_int* const>) {
            return refuse(last, CL_OUT_OF_HOST_MEMORY);
        } else {
            return Returned();
        }
    }
}

} // namespace fathom::vfpga::layer
