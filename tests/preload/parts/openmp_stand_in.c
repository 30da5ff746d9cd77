// An OpenMP runtime of one thread, which tells who it is.
#include "stage.h"

void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags) {
    answer(__func__, mix(threads, flags));
    body(data);
}

void GOMP_parallel_loop_nonmonotonic_dynamic(void (*body)(void*), void* data, unsigned threads,
                                             long start, long end, long stride, long chunk,
                                             unsigned flags) {
    answer(__func__, mix(mix(mix(mix(mix(threads, start), end), stride), chunk), flags));
    body(data);
}

bool GOMP_loop_nonmonotonic_dynamic_next(long* start, long* end) {
    *start = *end = answer(__func__, 0);
    return false;
}

void GOMP_loop_end_nowait(void) {
    answer(__func__, 0);
}

void GOMP_barrier(void) {
    answer(__func__, 0);
}

int omp_get_level(void) {
    return (int)answer(__func__, 0);
}

int omp_get_thread_num(void) {
    return 0;
}
