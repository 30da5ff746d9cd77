// board-cases CASE: one way of using OpenCL that a layer can get wrong. It prints nothing if all is
// as OpenCL and the job's share say.
#include "tests/gres/programs/opencl.h"

static const size_t mebibyte = 1 << 20;

static cl_device_id device;
static cl_context context;
static cl_mem counter;

static cl_command_queue new_queue(cl_command_queue_properties properties) {
    cl_command_queue queue = clCreateCommandQueue(context, device, properties, NULL);
    EXPECT(queue != NULL);
    return queue;
}

static cl_kernel counting_kernel(void) {
    cl_uint zero = 0;
    counter = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zero, &zero, NULL);
    cl_kernel kernel =
        build_kernel(context, "kernel void count(global uint* sum) { atomic_inc(sum); }", "count");
    set_buffer(kernel, 0, counter);
    return kernel;
}

static cl_uint count_so_far(cl_command_queue queue) {
    cl_uint count = 0;
    OK(clFinish(queue));
    OK(clEnqueueReadBuffer(queue, counter, CL_TRUE, 0, sizeof count, &count, 0, NULL, NULL));
    return count;
}

static void user_events(void) {
    cl_command_queue queue = new_queue(0);
    cl_kernel kernel = counting_kernel();
    for (cl_uint round = 1; round <= 20; ++round) {
        cl_event start = clCreateUserEvent(context, NULL);
        cl_event last = NULL;
        OK(launch(queue, kernel, start, NULL));
        OK(launch(queue, kernel, NULL, &last));
        pause_for(2);
        EXPECT(state_of(last) > CL_RUNNING);
        OK(clSetUserEventStatus(start, CL_COMPLETE));
        EXPECT(count_so_far(queue) == 2 * round);
    }
}

static void out_of_order(void) {
    cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_kernel kernel = counting_kernel();
    cl_event start = clCreateUserEvent(context, NULL);
    cl_event second = NULL;
    OK(clEnqueueMarkerWithWaitList(queue, 1, &start, NULL));
    OK(launch(queue, kernel, NULL, &second));
    OK(clWaitForEvents(1, &second));
    OK(clSetUserEventStatus(start, CL_COMPLETE));
    EXPECT(count_so_far(queue) == 1);
}

static void failed_event(void) {
    cl_command_queue queue = new_queue(0);
    cl_kernel kernel = counting_kernel();
    cl_event start = clCreateUserEvent(context, NULL);
    cl_event done = NULL;
    OK(launch(queue, kernel, start, &done));
    OK(clSetUserEventStatus(start, -1));
    EXPECT(clWaitForEvents(1, &done) != CL_SUCCESS);
    EXPECT(state_of(done) < 0);
    pause_for(50);
    queue = new_queue(0);
    kernel = counting_kernel();
    OK(launch(queue, kernel, NULL, NULL));
    EXPECT(count_so_far(queue) == 1);
}

static void bad_enqueues(void) {
    cl_command_queue queue = new_queue(0);
    cl_kernel kernel = counting_kernel();
    cl_event open = clCreateUserEvent(context, NULL);
    cl_kernel unset = build_kernel(context, "kernel void idle(global int* it) {}", "idle");
    EXPECT(launch(queue, unset, NULL, NULL) == CL_INVALID_KERNEL_ARGS);
    EXPECT(launch(queue, unset, open, NULL) == CL_INVALID_KERNEL_ARGS);
    OK(clSetUserEventStatus(open, CL_COMPLETE));
    OK(launch(queue, kernel, NULL, NULL));
    EXPECT(count_so_far(queue) == 1);
}

// The pause lets the turn end between a reader and the writer that it waits for.
static void run_pairs(cl_kernel reader, cl_kernel writer) {
    cl_command_queue queues[] = {new_queue(0), new_queue(0)};
    for (int round = 0; round < 8; ++round) {
        OK(launch(queues[0], reader, NULL, NULL));
        pause_for(round % 2 != 0 ? 30 : 0);
        OK(launch(queues[1], writer, NULL, NULL));
        OK(clFinish(queues[0]));
        OK(clFinish(queues[1]));
    }
}

// PoCL has no channels, so these kernels wait for each other through shared memory.
static void joined_kernels(void) {
    const char* source = "kernel void take(volatile global int* it) { while (!it[0]); "
                         "                                            it[0] = 0; ++it[1]; }"
                         "kernel void give(volatile global int* it) { it[0] = 1; }";
    int* shared = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * sizeof(int), 0);
    memset(shared, 0, 2 * sizeof(int));
    cl_kernel reader = build_kernel(context, source, "take");
    cl_kernel writer = build_kernel(context, source, "give");
    OK(clSetKernelArgSVMPointer(reader, 0, shared));
    OK(clSetKernelArgSVMPointer(writer, 0, shared));
    run_pairs(reader, writer);
    EXPECT(shared[1] == 8);
}

// For Intel's emulator.
static void channels(void) {
    const char* source = "#pragma OPENCL EXTENSION cl_intel_channels : enable\n"
                         "channel uint line;"
                         "kernel void take(global uint* sum) { *sum += read_channel_intel(line); }"
                         "kernel void give() { write_channel_intel(line, 5); }";
    cl_uint zero = 0;
    counter = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zero, &zero, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel reader = clCreateKernel(program, "take", NULL);
    set_buffer(reader, 0, counter);
    run_pairs(reader, clCreateKernel(program, "give", NULL));
    EXPECT(count_so_far(new_queue(0)) == 40);
}

static cl_mem allocate(size_t bytes, cl_int expected) {
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    EXPECT(status == expected);
    return buffer;
}

// This and the next two expect a quota of 16 MiB.
static void quota(void) {
    cl_ulong reported = 0;
    OK(clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof reported, &reported, NULL));
    EXPECT(reported == 16 * mebibyte);
    allocate(17 * mebibyte, CL_INVALID_BUFFER_SIZE);
    cl_mem first = allocate(10 * mebibyte, CL_SUCCESS);
    allocate(10 * mebibyte, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    const cl_buffer_region region = {0, mebibyte};
    cl_mem part = clCreateSubBuffer(first, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    OK(clRetainMemObject(first));
    OK(clReleaseMemObject(first));
    OK(clReleaseMemObject(first));
    allocate(10 * mebibyte, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    OK(clReleaseMemObject(part));
    OK(clReleaseMemObject(allocate(16 * mebibyte, CL_SUCCESS)));
}

static void other_memory(void) {
    void* shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 10 * mebibyte, 0);
    EXPECT(shared != NULL);
    EXPECT(clSVMAlloc(context, CL_MEM_READ_WRITE, 10 * mebibyte, 0) == NULL);
    allocate(10 * mebibyte, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 2048, .image_height = 1024};
    EXPECT(clCreateImage(context, CL_MEM_READ_ONLY, &format, &shape, NULL, NULL) == NULL);
    clSVMFree(context, shared);
    EXPECT(clCreateImage(context, CL_MEM_READ_ONLY, &format, &shape, NULL, NULL) != NULL);
}

static void hold_memory(void) {
    allocate(10 * mebibyte, CL_SUCCESS);
    create_file("holding");
    pause();
}

static cl_uint units_of(cl_device_id it) {
    cl_uint units = 0;
    OK(clGetDeviceInfo(it, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    return units;
}

// Expects one region of one compute unit.
static void no_way_to_parent(void) {
    cl_device_id found = NULL;
    EXPECT(units_of(device) == 1);
    OK(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), (void*)&found, NULL));
    EXPECT(found == device);
    OK(clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), (void*)&found, NULL));
    EXPECT(found == NULL);
    context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_DEFAULT, NULL, NULL, NULL);
    OK(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), (void*)&found, NULL));
    EXPECT(found == device);
    cl_command_queue queue = new_queue(0);
    cl_kernel kernel = counting_kernel();
    for (cl_uint round = 1; round <= 50; ++round) {
        cl_event done = NULL;
        cl_command_queue its_queue = NULL;
        OK(launch(queue, kernel, NULL, &done));
        OK(clGetEventInfo(done, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), (void*)&its_queue,
                          NULL));
        EXPECT(its_queue == queue && count_so_far(queue) == round);
    }
}

// Keeps the context until there is a file named "leave".
static void hold_context(void) {
    cl_command_queue queue = new_queue(0);
    OK(clReleaseContext(context));
    create_file("holding");
    await_file("leave");
    create_file("left");
    OK(clReleaseCommandQueue(queue));
    await_file("end");
}

static void print_layers(void) {
    execlp("printenv", "printenv", "OPENCL_LAYERS", NULL);
}

int main(int count, char** words) {
    const struct {
        const char* name;
        void (*run)(void);
    } cases[] = {{"user-events", user_events},
                 {"out-of-order", out_of_order},
                 {"failed-event", failed_event},
                 {"bad-enqueues", bad_enqueues},
                 {"joined-kernels", joined_kernels},
                 {"channels", channels},
                 {"quota", quota},
                 {"other-memory", other_memory},
                 {"hold-memory", hold_memory},
                 {"no-way-to-parent", no_way_to_parent},
                 {"hold-context", hold_context},
                 {"print-layers", print_layers}};
    for (size_t index = 0; count == 2 && index < sizeof cases / sizeof *cases; ++index) {
        if (strcmp(words[1], cases[index].name) == 0) {
            device = first_device();
            context = open_device(device);
            cases[index].run();
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
