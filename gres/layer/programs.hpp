// Contexts and programs: the calls with which a runtime locks or programs a board.
#pragma once

#include "gres/layer/layer.hpp"

namespace fathom::vfpga::layer {

using ContextCallback = void (*)(const char*, const void*, std::size_t, void*);

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices, ContextCallback callback, void* data,
                          cl_int* status);

} // namespace fathom::vfpga::layer
