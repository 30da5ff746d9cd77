// Verbs that start and end processes. With OLD_VERSIONS, posix_spawn is that of glibc 2.2.
#include "actor.h"

#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef OLD_VERSIONS
__asm__(".symver posix_spawn,posix_spawn@GLIBC_2.2.5");
__asm__(".symver posix_spawnp,posix_spawnp@GLIBC_2.2.5");
#endif

static long status_of(long child) {
    int status = -1;
    syscall(SYS_wait4, child, &status, 0, NULL);
    return status;
}

// fork fork|_Fork|clone ( STEPS )
VERB(fork) {
    long child = 0;
    if (is(step->word[1], "clone")) {
        child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    } else {
        child = is(step->word[1], "fork") ? fork() : _Fork();
    }
    if (child == 0) {
        STAGE->is_forked = true;
        _exit((int)(perform(step->block[0]) % 100));
    }
    return status_of(child);
}

// vfork ( STEPS )
VERB(vfork) {
    const pid_t child = vfork(); // NOLINT(bugprone-unsafe-functions)
    if (child == 0) {
        _exit((int)(perform(step->block[0]) % 100));
    }
    return status_of(child);
}

static long spawn(const char* how, char** words) {
    pid_t child = 0;
    const int error = is(how, "posix_spawn")
                          ? posix_spawn(&child, words[0], NULL, NULL, words, environ)
                          : posix_spawnp(&child, words[0], NULL, NULL, words, environ);
    return error != 0 ? -error : status_of(child);
}

// run FUNCTION self|FILE ( STEPS OF self )
VERB(run) {
    const char* how = step->word[1];
    char index[] = "0000";
    for (long rest = step - STAGE->steps, place = 3; rest > 0; rest /= 10) {
        index[place--] = (char)('0' + rest % 10);
    }
    char* file = (char*)(is(step->word[2], "self") ? STAGE->program : step->word[2]);
    char* words[] = {file, index, NULL};
    if (is(how, "execve")) {
        return execve(file, words, environ);
    }
    if (is(how, "execv")) {
        return execv(file, words);
    }
    if (is(how, "execvp")) {
        return execvp(file, words);
    }
    if (is(how, "execvpe")) {
        return execvpe(file, words, environ);
    }
    if (is(how, "execl")) {
        return execl(file, file, index, "3", "4", "5", "6", "7", "8", NULL);
    }
    if (is(how, "execle")) {
        return execle(file, file, index, "3", "4", "5", "6", NULL, environ);
    }
    return is(how, "execlp") ? execlp(file, file, index, NULL) : spawn(how, words);
}

static const Step* last_steps;

static void perform_last_steps(void) {
    perform(last_steps);
}

// at_exit ( STEPS )
VERB(at_exit) {
    last_steps = step->block[0];
    return atexit(perform_last_steps) + at_quick_exit(perform_last_steps);
}

// end HOW STATUS|SIGNAL
VERB(end) {
    const char* how = step->word[1];
    const int status = (int)number(step->word[2]);
    if (is(how, "exit")) {
        exit(status);
    } else if (is(how, "_exit")) {
        _exit(status);
    } else if (is(how, "_Exit")) {
        _Exit(status);
    } else if (is(how, "quick_exit")) {
        quick_exit(status);
    } else if (is(how, "exit_group")) {
        syscall(SYS_exit_group, status);
    } else if (is(how, "signal")) {
        raise(status);
    } else if (is(how, "trap")) {
        __builtin_trap();
    }
    abort();
}
