// A program's or a tool's own definitions of functions of libc, which pass each call on.
#include "stage.h"

#include <dlfcn.h>
#include <stdarg.h>

// Without libc's headers, so that all of them can have one type.
typedef long (*Function)(long, long, long, long, long, long);

#define FUNCTIONS(X)                                                                               \
    X(read)                                                                                        \
    X(write)                                                                                       \
    X(open)                                                                                        \
    X(close)                                                                                       \
    X(puts)                                                                                        \
    X(fflush)                                                                                      \
    X(fopen)                                                                                       \
    X(vprintf)                                                                                     \
    X(vfprintf)                                                                                    \
    X(sem_wait)                                                                                    \
    X(pthread_mutex_lock)                                                                          \
    X(pthread_mutex_trylock)                                                                       \
    X(pthread_rwlock_rdlock)                                                                       \
    X(execve)                                                                                      \
    X(execvp)                                                                                      \
    X(posix_spawn)                                                                                 \
    X(_exit)

// Nothing comes next if this library is behind libc, where RTLD_DEEPBIND still reaches it.
static Function next_or_first(const char* name) {
    void* next = dlsym(RTLD_NEXT, name);
    return (Function)(next ? next : dlsym(RTLD_DEFAULT, name));
}

#define LOOK_UP(name) next_##name = next_##name ? next_##name : next_or_first(#name);

#define DEFINE(name)                                                                               \
    static Function next_##name;                                                                   \
    long name(long first, long second, long third, long fourth, long fifth, long sixth) {          \
        LOOK_UP(name)                                                                              \
        answer(#name, 0);                                                                          \
        return next_##name(first, second, third, fourth, fifth, sixth);                            \
    }

FUNCTIONS(DEFINE)

// Early, since a signal handler must not call dlsym.
__attribute__((constructor(101))) static void look_up_all(void) {
    FUNCTIONS(LOOK_UP)
}

int printf(const char* format, ...) {
    LOOK_UP(vprintf)
    answer("printf", 0);
    va_list values;
    va_start(values, format);
    const long result = next_vprintf((long)format, (long)values, 0, 0, 0, 0);
    va_end(values);
    return (int)result;
}
