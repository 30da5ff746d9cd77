// An ordinary OpenCL program, which knows nothing of Fathom: it filters blocks of samples on the
// first device that it finds, and checks each block on the host. Usage: board-filter [SECONDS]
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { samples = 1 << 16, taps = 64, checked_every = 61 };

static const char* source =
    "kernel void filter(global const uint* in, global uint* out, uint taps) {"
    "    uint sum = 0;"
    "    for (uint tap = 0; tap < taps; ++tap)"
    "        sum = sum * 31 + in[get_global_id(0) + tap];"
    "    out[get_global_id(0)] = sum;"
    "}";

static cl_uint input[samples + taps];
static cl_uint output[samples];

static void require(cl_int status, const char* what) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "board-filter: cannot %s (OpenCL error %d)\n", what, status);
        exit(EXIT_FAILURE);
    }
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void check_block(cl_uint block) {
    for (size_t sample = block % checked_every; sample < samples; sample += checked_every) {
        cl_uint sum = 0;
        for (size_t tap = 0; tap < taps; ++tap) {
            sum = sum * 31 + input[sample + tap];
        }
        if (output[sample] != sum) {
            fprintf(stderr, "board-filter: sample %zu of block %u is wrong\n", sample, block);
            exit(EXIT_FAILURE);
        }
    }
}

static cl_kernel build_filter(cl_context context) {
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    require(status, "make the program");
    require(clBuildProgram(program, 0, NULL, "", NULL, NULL), "build the program");
    cl_kernel kernel = clCreateKernel(program, "filter", &status);
    require(status, "find the kernel");
    return kernel;
}

int main(int count, char** words) {
    const double seconds = count > 1 ? strtod(words[1], NULL) : 2;
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_uint devices = 0;
    cl_ulong memory = 0;
    require(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, &devices), "find a device");
    clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);

    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    require(status, "open the device");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    require(status, "make a queue");
    cl_mem in = clCreateBuffer(context, CL_MEM_READ_ONLY, sizeof input, NULL, &status);
    require(status, "allocate the input");
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof output, NULL, &status);
    require(status, "allocate the output");
    cl_kernel kernel = build_filter(context);
    const cl_uint tap_count = taps;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void*)&in);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), (const void*)&out);
    clSetKernelArg(kernel, 2, sizeof tap_count, &tap_count);

    const size_t size = samples;
    cl_uint blocks = 0;
    const double end = seconds_now() + seconds;
    do {
        for (cl_uint sample = 0; sample < samples + taps; ++sample) {
            input[sample] = (sample + blocks) * 2654435761U;
        }
        require(clEnqueueWriteBuffer(queue, in, CL_FALSE, 0, sizeof input, input, 0, NULL, NULL),
                "send a block");
        require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL),
                "start the kernel");
        require(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof output, output, 0, NULL, NULL),
                "fetch a block");
        check_block(blocks++);
    } while (seconds_now() < end);
    printf("%u blocks filtered and found correct; saw %u device%s with %llu MiB\n", blocks, devices,
           devices == 1 ? "" : "s", (unsigned long long)memory >> 20);
    return EXIT_SUCCESS;
}
