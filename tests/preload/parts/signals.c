// Verbs that interrupt calls: signal handlers and jumps.
#include "actor.h"
#include "stacks.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static atomic_int handled;

static void handle(int signal) {
    const int interrupted_errno = errno;
    handled += signal != 0;
    STAGE->on_signal.performer(STAGE->on_signal.block);
    errno = interrupted_errno;
}

// handler own_stack|same_stack ( HANDLER ) ( STEPS )
VERB(handler) {
    const bool has_own_stack = is(step->word[1], "own_stack");
    const stack_t stack = new_stack();
    const struct sigaction action = {.sa_handler = handle,
                                     .sa_flags = SA_RESTART | (has_own_stack ? SA_ONSTACK : 0)};
    struct sigaction action_before;
    stack_t stack_before;
    STAGE->on_signal = (Cue){perform, step->block[0]};
    sigaltstack(&stack, &stack_before);
    sigaction(SIGUSR1, &action, &action_before);
    const long digest = perform(step->block[1]);
    sigaction(SIGUSR1, &action_before, NULL);
    sigaltstack(&stack_before, NULL);
    note_depth("handler", stack);
    return digest;
}

VERB(raise) {
    return raise(SIGUSR1);
}

// storm MICROSECONDS ( STEPS ): repeats the steps while signals come at any instruction. Returns
// how many rounds gave another result than the first.
VERB(storm) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    const struct itimerspec soon = {.it_value.tv_nsec = number(step->word[1]) * 1000};
    const long answers = STAGE->answers;
    const int quiet = STAGE->quiet;
    volatile long first = -1;
    volatile long others = 0;
    sigjmp_buf landing;
    int timer = 0;
    event._sigev_un._tid = gettid();
    syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer);
    STAGE->landing = &landing;
    handled = 0;
    sigsetjmp(landing, 1);
    STAGE->quiet = quiet + 1;
    for (int seen = handled; seen < 12; seen = handled) {
        syscall(SYS_timer_settime, timer, 0, &soon, NULL);
        while (handled == seen) {
            const long digest = perform(step->block[0]);
            first = first < 0 ? digest : first;
            others += digest != first;
        }
    }
    syscall(SYS_timer_delete, timer);
    STAGE->quiet = quiet;
    STAGE->answers = answers;
    return others;
}

// landing ( STEPS THAT JUMP )
VERB(landing) {
    sigjmp_buf landing;
    STAGE->landing = &landing;
    return sigsetjmp(landing, 1) == 0 ? perform(step->block[0]) : -1;
}

VERB(jump) {
    siglongjmp(*STAGE->landing, 1);
}
