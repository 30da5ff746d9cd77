// Verbs that start, cancel and race threads.
#include "actor.h"

#include <pthread.h>
#include <sched.h>

static void* run(void* block) {
    return (void*)perform(block);
}

// A preload's thread-local variables come out of each thread's stack.
static void* run_and_measure(void* argument) {
    const Step* step = argument;
    pthread_attr_t attributes;
    void* bottom = NULL;
    size_t size = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    note("stack", "thread", (char*)bottom + size - (char*)&attributes);
    return run((void*)step->block[0]);
}

static pthread_t start(void* (*body)(void*), const void* argument, size_t stack_size) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    pthread_create(&thread, &attributes, body, (void*)argument);
    pthread_attr_destroy(&attributes);
    return thread;
}

static long join(pthread_t thread) {
    void* result = NULL;
    const int status = pthread_join(thread, &result);
    return mix(status, (long)result);
}

enum { roomy = 1 << 20 };

// thread KILOBYTES ( STEPS )
VERB(thread) {
    return may_start_threads() ? join(start(run_and_measure, step, number(step->word[1]) << 10))
                               : -1;
}

static void note_cleanup(void* unused) {
    note("cleans", "up", unused != NULL);
}

static void* run_with_cleanup(void* block) {
    void* result = NULL;
    pthread_cleanup_push(note_cleanup, NULL);
    result = run(block);
    pthread_cleanup_pop(0);
    return result;
}

// cancel ( STEPS THAT BLOCK ): where the thread has got to by then is a matter of timing.
VERB(cancel) {
    if (!may_start_threads()) {
        return -1;
    }
    const long answers = STAGE->answers;
    ++STAGE->quiet;
    const pthread_t thread = start(run_with_cleanup, step->block[0], roomy);
    sched_yield();
    pthread_cancel(thread);
    const long result = join(thread);
    --STAGE->quiet;
    STAGE->answers = answers;
    return result;
}

// doomed ( STEPS ): in a thread that these steps end.
VERB(doomed) {
    const int quiet = STAGE->quiet;
    const long result =
        may_start_threads() ? join(start(run_with_cleanup, step->block[0], roomy)) : -1;
    STAGE->quiet = quiet;
    return result;
}

// Takes effect at the next point of cancellation, and a preload must add none.
VERB(cancel_self) {
    return pthread_cancel(pthread_self());
}

VERB(test_cancel) {
    pthread_testcancel();
    return 0;
}

VERB(pthread_exit) {
    pthread_exit((void*)7);
}

// race ( STEPS ) ( STEPS ): two threads for the first block and one for the second.
VERB(race) {
    if (!may_start_threads()) {
        return -1;
    }
    pthread_t threads[3];
    long digest = 0;
    ++STAGE->quiet;
    for (int index = 0; index < 3; ++index) {
        threads[index] = start(run, step->block[index % 2], roomy);
    }
    for (int index = 0; index < 3; ++index) {
        digest = mix(digest, join(threads[index]));
    }
    --STAGE->quiet;
    return mix(digest, STAGE->answers);
}

static void* run_for_ever(void* block) {
    while (sched_yield() == 0) {
        run(block);
    }
    return NULL;
}

// background ( STEPS ): over and over while the program ends, which it does quietly.
VERB(background) {
    ++STAGE->quiet;
    perform(step->block[0]);
    start(run_for_ever, step->block[0], roomy);
    return sched_yield();
}
