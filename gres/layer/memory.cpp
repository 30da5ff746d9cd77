// Holds a job to its share of the board's memory: buffers, images, pipes and shared virtual memory.
#include "gres/layer/objects.hpp"
#include "gres/layer/view.hpp"

namespace fathom::vfpga::layer {
namespace {

// Null if the quota has no room.
std::shared_ptr<Object> reserve(std::shared_ptr<Object> context, std::uint64_t bytes) {
    auto object = child_of(std::move(context));
    if (!session().accounts().reserve(bytes, view().board_memory)) {
        return nullptr;
    }
    object->memory = bytes;
    return object;
}

// The peak counts only what the runtime has really given.
void adopt_memory(void* handle, const std::shared_ptr<Object>& object) {
    if (handle != nullptr) {
        session().accounts().note_peak();
        adopt(handle, object);
    }
}

// Reserved first, so that the runtime never takes a neighbour's memory, even for a moment.
template <typename Create>
cl_mem create_sized(cl_context context, std::size_t bytes, cl_int* status, Create create) {
    auto parent = find_object(context);
    if (!parent) {
        return create();
    }
    auto object = reserve(std::move(parent), bytes);
    if (!object) {
        return refuse(status, bytes > view().own_memory() ? CL_INVALID_BUFFER_SIZE
                                                          : CL_MEM_OBJECT_ALLOCATION_FAILURE);
    }
    cl_mem memory = create();
    adopt_memory(memory, object);
    return memory;
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host,
                     cl_int* status) {
    return create_sized(context, bytes, status,
                        [&] { return next.clCreateBuffer(context, flags, bytes, host, status); });
}

cl_mem create_buffer_with(cl_context context, const cl_mem_properties* properties,
                          cl_mem_flags flags, std::size_t bytes, void* host, cl_int* status) {
    return create_sized(context, bytes, status, [&] {
        return next.clCreateBufferWithProperties(context, properties, flags, bytes, host, status);
    });
}

// Only the runtime knows the size of an image or a pipe.
cl_mem charge_afterwards(cl_context context, cl_mem memory, cl_int* status) {
    auto parent = find_object(context);
    if (!parent || memory == nullptr) {
        return memory;
    }
    const auto buffer = query<cl_mem>(next.clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT);
    auto object = buffer != nullptr
                      ? child_of(find_object(buffer))
                      : reserve(std::move(parent),
                                query<std::size_t>(next.clGetMemObjectInfo, memory, CL_MEM_SIZE));
    if (!object) {
        next.clReleaseMemObject(memory);
        return refuse(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    }
    adopt_memory(memory, object);
    return memory;
}

template <auto entry, typename... Rest>
cl_mem create_unsized(cl_context context, Rest... rest) noexcept {
    cl_int* status = std::get<sizeof...(Rest) - 1>(std::tuple(rest...));
    return guarded<charge_afterwards, cl_mem>(context, (next.*entry)(context, rest...), status);
}

void* allocate_shared(cl_context context, cl_svm_mem_flags flags, std::size_t bytes,
                      cl_uint alignment) {
    auto parent = find_object(context);
    auto object = parent ? reserve(parent, bytes) : nullptr;
    if (parent && !object) {
        return nullptr;
    }
    void* address = next.clSVMAlloc(context, flags, bytes, alignment);
    if (object) {
        adopt_memory(address, object);
    }
    return address;
}

void free_shared(cl_context context, void* address) {
    const auto object = let_go(address);
    next.clSVMFree(context, address);
}

cl_int enqueue_free_shared(cl_command_queue queue, cl_uint count, void** addresses,
                           void (*own_free)(cl_command_queue, cl_uint, void**, void*), void* data,
                           cl_uint waits, const cl_event* wait_list, cl_event* event) {
    const cl_int status =
        next.clEnqueueSVMFree(queue, count, addresses, own_free, data, waits, wait_list, event);
    // A program's own function calls clSVMFree.
    if (status == CL_SUCCESS && own_free == nullptr) {
        for (void* address : std::span(addresses, count)) {
            std::ignore = let_go(address);
        }
    }
    return status;
}

} // namespace

void hook_memory(Table& table) {
    table.clCreateBuffer = guarded<create_buffer>;
    table.clCreateBufferWithProperties = guarded<create_buffer_with>;
    table.clCreateImage = create_unsized<&Table::clCreateImage>;
    table.clCreateImage2D = create_unsized<&Table::clCreateImage2D>;
    table.clCreateImage3D = create_unsized<&Table::clCreateImage3D>;
    table.clCreateImageWithProperties = create_unsized<&Table::clCreateImageWithProperties>;
    table.clCreatePipe = create_unsized<&Table::clCreatePipe>;
    table.clSVMAlloc = guarded<allocate_shared>;
    table.clSVMFree = guarded<free_shared>;
    table.clEnqueueSVMFree = guarded<enqueue_free_shared>;
}

} // namespace fathom::vfpga::layer
