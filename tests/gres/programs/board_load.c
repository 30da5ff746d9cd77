// board-load [NAME=VALUE]...: a tenant that runs rounds of real kernels, checks what they computed,
// and prints one line of NAME=VALUE figures.
//
//   steps=N     length of a kernel           depth=N    kernels in a round
//   think=MS    pause after a round          order=out  use an out-of-order queue
//   rounds=N, for=MS, until=FILE             when to stop
//   ready=FILE  made after the first kernel  go=FILE    awaited after that
//   quarter=N   keep to quarter N of every 40 ms, as on a board that is divided for good
//   kill=PID    kill it while the first kernel waits, and time the round from then
//   core=N      the board is this core; the program itself keeps off it
#define _GNU_SOURCE
#include "tests/gres/programs/opencl.h"

#include <sched.h>
#include <signal.h>

enum { most_rounds = 1 << 20 };
static const cl_uint factor = 1664525;

static const char* source = "kernel void work(global uint* sum, uint steps, uint factor) {"
                            "    uint power = 1;"
                            "    for (uint done = 0; done < steps; ++done)"
                            "        power = (power * factor) ^ (power & (steps >> 31));"
                            "    atomic_add(sum, power);"
                            "}";

static char** arguments;
static double latencies[most_rounds];
static double enqueues[most_rounds];

static const char* text(const char* name) {
    for (char** word = arguments; *word != NULL; ++word) {
        if (strncmp(*word, name, strlen(name)) == 0 && (*word)[strlen(name)] == '=') {
            return *word + strlen(name) + 1;
        }
    }
    return NULL;
}

static double number(const char* name, double otherwise) {
    return text(name) != NULL ? strtod(text(name), NULL) : otherwise;
}

static cl_uint power_of_factor(cl_uint steps) {
    cl_uint power = 1;
    for (cl_uint square = factor; steps != 0; steps /= 2, square *= square) {
        power *= steps % 2 != 0 ? square : 1;
    }
    return power;
}

// PoCL's threads start with the first call, and keep the cores that the caller has then.
static cl_device_id find_board(void) {
    cpu_set_t host;
    cpu_set_t board;
    sched_getaffinity(0, sizeof host, &host);
    board = host;
    if (text("core") != NULL) {
        CPU_ZERO(&board);
        CPU_SET((int)number("core", 0), &board);
        CPU_CLR((int)number("core", 0), &host);
    }
    sched_setaffinity(0, sizeof board, &board);
    cl_device_id device = first_device();
    sched_setaffinity(0, sizeof host, &host);
    return device;
}

static void await_quarter(int quarter) {
    const double now = milliseconds_now() - quarter * 10;
    const double into_frame = now - (double)((long long)(now / 40) * 40);
    pause_for(into_frame < 10 ? 0 : 40 - into_frame);
}

static int compare(const void* left, const void* right) {
    const double difference = *(const double*)left - *(const double*)right;
    return (difference > 0) - (difference < 0);
}

static double percentile(double* values, size_t count, size_t percent) {
    qsort(values, count, sizeof *values, compare);
    return values[count * percent / 100];
}

static double nanoseconds_since(const struct timespec* then) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)(now.tv_sec - then->tv_sec) * 1e9 + (double)(now.tv_nsec - then->tv_nsec);
}

static void run_round(cl_command_queue queue, cl_kernel kernel, size_t depth, size_t round) {
    struct timespec began;
    clock_gettime(CLOCK_MONOTONIC, &began);
    for (size_t index = 0; index < depth; ++index) {
        OK(launch(queue, kernel, NULL, NULL));
    }
    enqueues[round] = nanoseconds_since(&began) / (double)depth;
    if (round == 0 && text("kill") != NULL) {
        pause_for(20);
        clock_gettime(CLOCK_MONOTONIC, &began);
        EXPECT(number("kill", 0) > 1);
        OK(kill((pid_t)number("kill", 0), SIGKILL));
    }
    OK(clFinish(queue));
    latencies[round] = nanoseconds_since(&began) / 1e6;
}

int main(int count, char** words) {
    arguments = words + (count > 0);
    cl_device_id device = find_board();
    cl_context context = open_device(device);
    cl_command_queue queue = clCreateCommandQueue(
        context, device, text("order") != NULL ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, NULL);
    cl_uint sum = 0;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof sum, &sum, NULL);
    cl_kernel kernel = build_kernel(context, source, "work");
    const cl_uint steps = (cl_uint)number("steps", 100000);
    set_buffer(kernel, 0, buffer);
    OK(clSetKernelArg(kernel, 1, sizeof steps, &steps));
    OK(clSetKernelArg(kernel, 2, sizeof factor, &factor));
    OK(launch(queue, kernel, NULL, NULL));
    OK(clFinish(queue));
    if (text("ready") != NULL) {
        create_file(text("ready"));
    }
    if (text("go") != NULL) {
        await_file(text("go"));
    }

    const size_t depth = (size_t)number("depth", 1);
    const double wanted = number("rounds", text("for") || text("until") ? most_rounds : 1);
    const double began = milliseconds_now();
    size_t rounds = 0;
    do {
        if (text("quarter") != NULL) {
            await_quarter((int)number("quarter", 0));
        }
        run_round(queue, kernel, depth, rounds++);
        pause_for(number("think", 0));
    } while ((double)rounds < wanted && milliseconds_now() - began < number("for", 1e9) &&
             (text("until") == NULL || !file_exists(text("until"))));
    const double ended = milliseconds_now();

    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL));
    EXPECT(sum == (cl_uint)(rounds * depth + 1) * power_of_factor(steps));
    printf("kernels=%zu began=%.3f ended=%.3f median=%.4f p95=%.4f enqueue=%.0f\n", rounds * depth,
           began, ended, percentile(latencies, rounds, 50), percentile(latencies, rounds, 95),
           percentile(enqueues, rounds, 50));
    return EXIT_SUCCESS;
}
