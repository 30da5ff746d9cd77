// Runs a kernel on lent regions too.
#include "gres/layer/lending.hpp"

#include "gres/layer/view.hpp"

namespace fathom::vfpga::layer {
namespace {

struct Loans {
    std::mutex mutex;
    std::map<Slots, cl_device_id> devices;
    std::map<cl_command_queue, cl_command_queue> own_queues; // of each wider one
};

Loans& loans() {
    static Loans& all = *new Loans;
    return all;
}

cl_command_queue wider_queue(Object& queue, Slots regions) {
    const std::scoped_lock lock(loans().mutex);
    const auto [entry, is_new] = queue.wider_queues.try_emplace(regions);
    auto* own = queue.as<cl_command_queue>();
    // A program that has divided its regions further has its reasons.
    if (!is_new ||
        !view().is_region(query<cl_device_id>(next.clGetCommandQueueInfo, own, CL_QUEUE_DEVICE))) {
        return entry->second;
    }
    cl_device_id& device = loans().devices[regions];
    device = device != nullptr ? device : sub_device(view().partitioned, regions);
    if (device != nullptr) {
        entry->second =
            next.clCreateCommandQueue(queue.parent->as<cl_context>(), device,
                                      query<cl_command_queue_properties>(next.clGetCommandQueueInfo,
                                                                         own, CL_QUEUE_PROPERTIES),
                                      nullptr);
        loans().own_queues[entry->second] = own;
    }
    return entry->second;
}

cl_int get_event_info(cl_event event, cl_event_info name, std::size_t size, void* value,
                      std::size_t* size_needed) {
    const cl_int status = next.clGetEventInfo(event, name, size, value, size_needed);
    if (status == CL_SUCCESS && name == CL_EVENT_COMMAND_QUEUE && value != nullptr) {
        auto& queue = *static_cast<cl_command_queue*>(value);
        const std::scoped_lock lock(loans().mutex);
        // The runtime may have used the handle again, for a queue of the program's.
        if (queue != nullptr && loans().own_queues.contains(queue) && !find_object(queue)) {
            queue = loans().own_queues.at(queue);
        }
    }
    return status;
}

} // namespace

bool launch_wider(Object& queue, Slots regions, WaitList waits, cl_event* done,
                  const Launcher& launch) {
    auto* own = queue.as<cl_command_queue>();
    cl_command_queue wider = queue.lane->in_order ? wider_queue(queue, regions) : nullptr;
    cl_event ready = nullptr;
    if (wider == nullptr ||
        next.clEnqueueMarkerWithWaitList(own, waits.count, waits.events, &ready) != CL_SUCCESS) {
        return false;
    }
    const bool launched = launch(wider, {1, &ready}, done) == CL_SUCCESS;
    next.clReleaseEvent(ready);
    if (launched) {
        next.clFlush(wider);
        next.clEnqueueBarrierWithWaitList(own, 1, done, nullptr);
    }
    return launched;
}

void hook_lending(Table& table) {
    if (ticket().own_board().mode == BoardMode::regions) {
        table.clGetEventInfo = guarded<get_event_info>;
    }
}

} // namespace fathom::vfpga::layer
