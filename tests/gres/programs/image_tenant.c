// image-tenant IMAGE NAME [MS]: loads an xclbin, makes the file NAME.loaded, and runs its kernel
// for that long, or else until there is a file NAME.leave. It makes NAME.left before it lets go.
#include "tests/gres/programs/opencl.h"

static const char* file_named(const char* stem, const char* ending) {
    static char name[256];
    snprintf(name, sizeof name, "%s.%s", stem, ending);
    return name;
}

static cl_program load_image(cl_context context, cl_device_id device, const char* path) {
    static unsigned char image[1 << 16];
    FILE* file = fopen(path, "r");
    EXPECT(file != NULL);
    const size_t size = fread(image, 1, sizeof image, file);
    fclose(file);
    const unsigned char* binary = image;
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
    EXPECT(program != NULL);
    return program;
}

int main(int count, char** words) {
    EXPECT(count >= 3);
    cl_device_id device = first_device();
    cl_context context = open_device(device);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    create_file(file_named(words[2], "asking"));
    cl_program program = load_image(context, device, words[1]);
    create_file(file_named(words[2], "loaded"));
    cl_kernel kernel = clCreateKernel(program, "work", NULL);
    EXPECT(kernel != NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL);
    set_buffer(kernel, 0, buffer);

    const double end = milliseconds_now() + (count > 3 ? strtod(words[3], NULL) : 1e9);
    do {
        for (int index = 0; index < 3; ++index) {
            OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
        }
        OK(clFinish(queue));
        pause_for(20);
    } while (milliseconds_now() < end && !file_exists(file_named(words[2], "leave")));
    create_file(file_named(words[2], "left"));
    OK(clReleaseMemObject(buffer));
    OK(clReleaseKernel(kernel));
    OK(clReleaseProgram(program));
    OK(clReleaseCommandQueue(queue));
    OK(clReleaseContext(context));
    return EXIT_SUCCESS;
}
