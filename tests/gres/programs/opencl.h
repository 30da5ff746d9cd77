// What the OpenCL test programs share. Any failure ends the program and names the line.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define EXPECT(condition) expect((condition), #condition, __LINE__)
#define OK(call) EXPECT((call) == CL_SUCCESS)

static inline void expect(int holds, const char* condition, int line) {
    if (!holds) {
        fprintf(stderr, "line %d: expected %s\n", line, condition);
        _exit(EXIT_FAILURE);
    }
}

static inline double milliseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline void pause_for(double milliseconds) {
    if (milliseconds > 0) {
        usleep((useconds_t)(milliseconds * 1e3));
    }
}

// Tests and programs tell each other through files how far they are. Each holds its maker's pid.
static inline void create_file(const char* name) {
    FILE* file = fopen(name, "w");
    EXPECT(file != NULL && fprintf(file, "%d\n", getpid()) > 0 && fclose(file) == 0);
}

static inline int file_exists(const char* name) {
    return access(name, F_OK) == 0;
}

static inline void await_file(const char* name) {
    while (!file_exists(name)) {
        pause_for(5);
    }
}

static inline cl_device_id first_device(void) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    return device;
}

static inline cl_context open_device(cl_device_id device) {
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    EXPECT(context != NULL);
    return context;
}

static inline cl_kernel build_kernel(cl_context context, const char* source, const char* name) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    EXPECT(kernel != NULL);
    OK(clReleaseProgram(program));
    return kernel;
}

static inline void set_buffer(cl_kernel kernel, cl_uint place, cl_mem buffer) {
    OK(clSetKernelArg(kernel, place, sizeof(cl_mem), (const void*)&buffer));
}

static inline cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_event after,
                            cl_event* done) {
    const size_t one = 1;
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, after != NULL ? 1 : 0,
                                  after != NULL ? &after : NULL, done);
}

static inline cl_int state_of(cl_event event) {
    cl_int state = 0;
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    return state;
}
