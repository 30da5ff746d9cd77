// Contexts and programs: the calls with which a runtime locks or programs a board.
#include "gres/layer/programs.hpp"

#include "gres/layer/objects.hpp"
#include "gres/layer/view.hpp"

#include <thread>

namespace fathom::vfpga::layer {
namespace {

// The broker hears that a holder was killed a moment before the driver has let go of the board.
// So after a wait for the board, the runtime's word for "busy" is worth a few more tries.
template <typename Create>
auto create_when_free(bool has_waited, cl_int busy, cl_int* status, Create create) {
    cl_int code = CL_SUCCESS;
    auto handle = create(&code);
    for (int tries = 0; has_waited && code == busy && tries < 20; ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        handle = create(&code);
    }
    refuse(status, code);
    return handle;
}

cl_program create_program(cl_context context, cl_uint count, const cl_device_id* devices,
                          const std::size_t* sizes, const unsigned char** binaries,
                          cl_int* statuses, cl_int* status) {
    const auto create = [&](cl_int* code) {
        return next.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses,
                                              code);
    };
    auto parent = find_object(context);
    if (!parent || count == 0 || sizes == nullptr || binaries == nullptr || !binaries[0]) {
        return create(status);
    }
    auto program = child_of(std::move(parent));
    Session::Claimed claimed;
    // Other binaries, such as PoCL's, program nothing.
    if (const auto image = parse_image({reinterpret_cast<const char*>(binaries[0]), sizes[0]})) {
        if (ticket().own_board().mode == BoardMode::regions) {
            claimed.reloads = true;
        } else if (const auto granted = session().claim(image->id)) {
            claimed = *granted;
            program->has_claim = true;
        } else {
            // As XRT answers a process that has another image loaded.
            return refuse(status, CL_OUT_OF_RESOURCES);
        }
    }
    cl_program handle = create_when_free(claimed.has_waited, CL_INVALID_PROGRAM, status, create);
    if (handle != nullptr && claimed.reloads) {
        session().accounts().add_reload();
    }
    adopt(handle, program);
    return handle;
}

} // namespace

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices, ContextCallback callback, void* data,
                          cl_int* status) {
    const auto create = [&](cl_int* code) {
        return next.clCreateContext(properties, count, devices, callback, data, code);
    };
    if (devices == nullptr || count == 0 || !view().is_own(devices[0])) {
        return create(status);
    }
    Session& stay = session();
    auto context = std::make_shared<Object>();
    context->has_claim = ticket().own_board().mode == BoardMode::turns;
    const bool has_waited = context->has_claim && stay.claim("")->has_waited;
    cl_context handle = create_when_free(has_waited, CL_DEVICE_NOT_AVAILABLE, status, create);
    adopt(handle, context);
    return handle;
}

void hook_programs(Table& table) {
    table.clCreateContext = guarded<create_context>;
    table.clCreateProgramWithBinary = guarded<create_program>;
}

} // namespace fathom::vfpga::layer
