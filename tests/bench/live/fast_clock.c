// Goes before libfaketime in slurmctld, for the two clocks that it gets wrong.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

// Work is measured in real CPU time.
EXPORTED int clock_gettime(clockid_t clock, struct timespec* time) {
    static int (*_Atomic faked)(clockid_t, struct timespec*);
    if (clock == CLOCK_THREAD_CPUTIME_ID) {
        return (int)syscall(SYS_clock_gettime, clock, time);
    }
    if (faked == NULL) {
        faked = dlsym(RTLD_NEXT, "clock_gettime");
    }
    return faked(clock, time);
}

// libfaketime 0.9.10 does not know this call, with which libstdc++ waits. The kernel would take
// the fast clock's deadline for a real one, ever further ahead.
EXPORTED int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                    clockid_t clock, const struct timespec* deadline) {
    const long second = 1000000000;
    struct timespec own;
    struct timespec wall;
    clock_gettime(clock, &own);
    clock_gettime(CLOCK_REALTIME, &wall);
    const long end = (wall.tv_sec + deadline->tv_sec - own.tv_sec) * second + wall.tv_nsec +
                     deadline->tv_nsec - own.tv_nsec;
    return pthread_cond_timedwait(condition, mutex, &(struct timespec){end / second, end % second});
}
