// Passes kernels through the gate. An enqueue never blocks, since the program may be about to set
// a user event that earlier commands wait for. Instead a marker's callback tells when the kernel is
// ready, and a user event of the layer's, the latch, holds it until it is admitted.
#include "gres/layer/lending.hpp"
#include "gres/layer/objects.hpp"
#include "gres/layer/view.hpp"

#include <algorithm>
#include <atomic>
#include <set>

namespace fathom::vfpga::layer {
namespace {

// While the program has none of its own user events open, all that it has enqueued will run.
std::mutex user_events_mutex;
std::set<cl_event>& open_user_events = *new std::set<cl_event>;
std::atomic<bool> has_open_user_events;

cl_event create_user_event(cl_context context, cl_int* status) {
    cl_event event = next.clCreateUserEvent(context, status);
    if (event != nullptr && find_object(context)) {
        const std::scoped_lock lock(user_events_mutex);
        open_user_events.insert(event);
        has_open_user_events = true;
    }
    return event;
}

cl_int set_user_event(cl_event event, cl_int state) {
    const cl_int status = next.clSetUserEventStatus(event, state);
    if (status == CL_SUCCESS) {
        const std::scoped_lock lock(user_events_mutex);
        open_user_events.erase(event);
        has_open_user_events = !open_user_events.empty();
    }
    return status;
}

cl_command_queue adopt_queue(cl_context context, cl_device_id device, cl_command_queue queue) {
    if (auto parent = find_object(context); parent && queue != nullptr) {
        const auto properties = query<cl_command_queue_properties>(next.clGetCommandQueueInfo,
                                                                   queue, CL_QUEUE_PROPERTIES);
        auto object = child_of(std::move(parent));
        object->lane = std::make_shared<Lane>();
        object->lane->in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
        object->lane->width =
            std::max(query<cl_uint>(next.clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS), 1U);
        adopt(queue, object);
    }
    return queue;
}

template <auto entry, typename Properties>
cl_command_queue create_queue(cl_context context, cl_device_id device, Properties properties,
                              cl_int* status) {
    return adopt_queue(context, device, (next.*entry)(context, device, properties, status));
}

void end_run(std::unique_ptr<Run> run, bool has_run) {
    session().with_gate([&](Gate& gate, Instant now) { gate.finish(*run, has_run, now); });
}

void on_kernel_end(cl_event, cl_int state, void* data) noexcept {
    end_run(std::unique_ptr<Run>(static_cast<Run*>(data)), state == CL_COMPLETE);
}

void on_marker_end(cl_event marker, cl_int, void* data) noexcept {
    const std::unique_ptr<Run> run(static_cast<Run*>(data));
    // PoCL tells the callback CL_COMPLETE whatever became of the event.
    const bool failed =
        query<cl_int>(next.clGetEventInfo, marker, CL_EVENT_COMMAND_EXECUTION_STATUS) < 0;
    // PoCL 3.1 goes on using a failed event after its last release, and aborts if a latch is opened
    // for a kernel that has failed. So both are left as they are.
    if (!failed) {
        next.clReleaseEvent(marker);
    }
    session().with_gate([&](Gate& gate, Instant now) {
        if (failed) {
            gate.abandon(*run->lane, *run->batch);
        } else {
            gate.ready(run->lane, run->batch, now);
        }
    });
}

// Enqueues a batch's first kernel behind a new latch. `launch` takes a queue, a wait list and a
// place for the event.
template <typename Launch>
cl_int launch_latched(const Object& queue, const Run& run, WaitList waits, cl_event* event,
                      Launch launch) {
    auto* handle = queue.as<cl_command_queue>();
    auto* context = queue.parent->as<cl_context>();
    cl_event marker = nullptr;
    cl_event latch = nullptr;
    if (!run.needs_marker ||
        next.clEnqueueMarkerWithWaitList(handle, waits.count, waits.events, &marker) == 0) {
        latch = next.clCreateUserEvent(context, nullptr);
    }
    cl_int status = CL_SUCCESS;
    if (latch == nullptr) {
        // The runtime has the last word on a wait list that it does not like.
        session().with_gate([&](Gate& gate, Instant) { gate.abandon(*run.lane, *run.batch); });
        status = launch(handle, waits, event);
    } else {
        run.batch->latch = latch;
        // The marker stands for the wait list, so that a failure reaches the kernel only once.
        const std::array both{latch, marker};
        status = launch(handle, WaitList{marker != nullptr ? 2U : 1U, both.data()}, event);
        auto told = std::make_unique<Run>(run);
        if (marker != nullptr &&
            next.clSetEventCallback(marker, CL_COMPLETE, on_marker_end, told.get()) == 0) {
            std::ignore = told.release();
            marker = nullptr;
        } else {
            session().with_gate(
                [&](Gate& gate, Instant now) { gate.ready(run.lane, run.batch, now); });
        }
    }
    if (marker != nullptr) {
        next.clReleaseEvent(marker);
    }
    return status;
}

template <typename Launch>
cl_int pass_gate(cl_command_queue handle, std::uint64_t kind, WaitList waits, cl_event* event,
                 Launch launch) {
    const auto queue = find_object(handle);
    if (!queue || !queue->lane || (waits.count == 0) != (waits.events == nullptr)) {
        return launch(handle, waits, event);
    }
    auto run = std::make_unique<Run>(Run{queue->lane, kind, waits.count > 0});
    Slots regions = 0;
    Session& stay = session();
    stay.with_gate([&](Gate& gate, Instant now) {
        gate.place(*run, has_open_user_events, now);
        // A loan cannot be called in from a kernel that is enqueued, so a deep queue gets none.
        regions = Gate::is_short(*run->lane) && !has_open_user_events ? stay.regions() : 0;
    });
    cl_event done = nullptr;
    cl_int status = CL_SUCCESS;
    if (run->needs_latch) {
        status = launch_latched(*queue, *run, waits, &done, launch);
    } else if ((regions & ~ticket().slots) != 0 &&
               launch_wider(*queue, regions, waits, &done, launch)) {
        run->lent_part = 1 - static_cast<double>(count_of(ticket().slots)) / count_of(regions);
    } else {
        status = launch(handle, waits, &done);
    }
    if (status == CL_SUCCESS &&
        next.clSetEventCallback(done, CL_COMPLETE, on_kernel_end, run.get()) == CL_SUCCESS) {
        std::ignore = run.release();
    } else {
        end_run(std::move(run), false);
    }
    if (status == CL_SUCCESS && event != nullptr) {
        *event = done;
    } else if (status == CL_SUCCESS) {
        next.clReleaseEvent(done);
    }
    return status;
}

std::uint64_t kind_of(const void* kernel, std::span<const std::size_t> sizes) {
    constexpr std::uint64_t mixer = 0x9e3779b97f4a7c15;
    std::uint64_t kind = reinterpret_cast<std::uintptr_t>(kernel) * mixer;
    for (const std::size_t size : sizes) {
        kind = (kind ^ size) * mixer;
    }
    return std::rotr(kind, 40);
}

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                     cl_uint count, const cl_event* list, cl_event* event) {
    const auto kind =
        kind_of(kernel, {global, global != nullptr && dimensions <= 3 ? dimensions : 0});
    return pass_gate(queue, kind, {count, list}, event,
                     [&](cl_command_queue on, WaitList waits, cl_event* done) {
                         return next.clEnqueueNDRangeKernel(on, kernel, dimensions, offset, global,
                                                            local, waits.count, waits.events, done);
                     });
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* list,
                    cl_event* event) {
    return pass_gate(queue, kind_of(kernel, {}), {count, list}, event,
                     [&](cl_command_queue on, WaitList waits, cl_event* done) {
                         return next.clEnqueueTask(on, kernel, waits.count, waits.events, done);
                     });
}

} // namespace

void hook_kernels(Table& table) {
    table.clCreateCommandQueue =
        guarded<create_queue<&Table::clCreateCommandQueue, cl_command_queue_properties>>;
    table.clCreateCommandQueueWithProperties = guarded<
        create_queue<&Table::clCreateCommandQueueWithProperties, const cl_queue_properties*>>;
    table.clCreateUserEvent = guarded<create_user_event>;
    table.clSetUserEventStatus = guarded<set_user_event>;
    table.clEnqueueNDRangeKernel = guarded<enqueue_range>;
    table.clEnqueueTask = guarded<enqueue_task>;
    hook_lending(table);
}

} // namespace fathom::vfpga::layer
