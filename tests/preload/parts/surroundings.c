// Verbs that show and change the state of the process.
#include "actor.h"

#include <fcntl.h>
#include <fenv.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static long bits_of(const sigset_t* signals) {
    long bits = 0;
    for (int signal = 1; signal < 63; ++signal) {
        bits |= (long)(sigismember(signals, signal) == 1) << signal;
    }
    return bits;
}

VERB(signals) {
    sigset_t signals;
    stack_t stack;
    int cancellation = 0;
    pthread_sigmask(SIG_BLOCK, NULL, &signals);
    note("signals", "blocked", bits_of(&signals));
    sigpending(&signals);
    note("signals", "pending", bits_of(&signals));
    sigemptyset(&signals);
    for (int signal = 1; signal < 32; ++signal) {
        struct sigaction action;
        if (sigaction(signal, NULL, &action) == 0 && action.sa_handler != SIG_DFL) {
            sigaddset(&signals, signal);
        }
    }
    note("signals", "handled", bits_of(&signals));
    sigaltstack(NULL, &stack);
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &cancellation);
    return mix(stack.ss_flags, cancellation);
}

VERB(descriptors) {
    struct pollfd files[60];
    long open = 0;
    for (int file = 0; file < 60; ++file) {
        files[file] = (struct pollfd){.fd = file};
    }
    const long polled = syscall(SYS_ppoll, files, 60, &(struct timespec){0}, NULL, 0);
    for (int file = 0; polled >= 0 && file < 60; ++file) {
        open |= (long)(files[file].revents != POLLNVAL) << file;
    }
    return open;
}

// A Fortran program prints these flags as it stops.
VERB(floating_point) {
    return fetestexcept(FE_ALL_EXCEPT);
}

VERB(trap_floating_point) {
    return feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW);
}

// mask SIGNAL
VERB(mask) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, (int)number(step->word[1]));
    return pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

VERB(close_input) {
    return close(STDIN_FILENO);
}

VERB(close_others) {
    return close_range(3, ~0U, 0);
}

VERB(clear_environment) {
    return clearenv();
}

// Only until an exec, since no dynamic program can start without a descriptor.
VERB(use_up_descriptors) {
    const long result = setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64});
    while (fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) >= 0) {
    }
    return result;
}

VERB(limit_file_size) {
    return setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096});
}
