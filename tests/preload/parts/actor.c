// Performs blocks of steps, also as the object is loaded and unloaded.
#include "actor.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

extern const Verb __start_verbs[] __attribute__((visibility("hidden")));
extern const Verb __stop_verbs[] __attribute__((visibility("hidden")));

// Apart, since a coroutine may come back on another thread, whose errno is elsewhere.
__attribute__((noinline)) static int exchange_errno(int value) {
    const int before = errno;
    errno = value;
    return before;
}

static long perform_step(const Step* step) {
    const Verb* verb = __start_verbs;
    while (verb < __stop_verbs && !is(verb->name, step->word[0])) {
        ++verb;
    }
    if (verb == __stop_verbs) {
        note("lacks", step->word[0], 0);
        return 0;
    }
    exchange_errno(EDOM);
    const long result = verb->act(step);
    // What waiting for a thread or a child leaves in errno depends on timing.
    const int error = step->block_count > 0 ? EDOM : exchange_errno(0);
    note("did", verb->name, result);
    if (error != EDOM) {
        note("errno", verb->name, error);
    }
    return mix(result, error);
}

long perform(const Step* block) {
    long digest = 0;
    for (; block; block = block->next) {
        digest = mix(digest, perform_step(block));
    }
    return digest;
}

long perform_quietly(const Step* block) {
    ++STAGE->quiet;
    const long digest = perform(block);
    --STAGE->quiet;
    return digest;
}

__attribute__((visibility("default"))) long enter(const Step* block) {
    return perform(block);
}

__attribute__((constructor)) static void on_load(void) {
    open_stage();
    STAGE->actors[number(identity)] = perform;
    perform(cue_named("loaded", identity));
}

__attribute__((destructor)) static void on_unload(void) {
    perform(cue_named("unloaded", identity));
    if (STAGE->actors[number(identity)] == perform) {
        STAGE->actors[number(identity)] = NULL;
    }
}

// in ACTOR ( STEPS ): without a word to the loader.
VERB(in) {
    const Performer actor = STAGE->actors[number(step->word[1])];
    return actor ? actor(step->block[0]) : -1;
}

// during ( CUE ) ( STEPS ): the first stand-in that the steps call performs the cue.
VERB(during) {
    STAGE->during_call = (Cue){perform, step->block[0]};
    const long digest = perform(step->block[1]);
    STAGE->during_call.performer = NULL;
    return digest;
}

// repeat COUNT ROUNDS_OF_WORK ( STEPS )
VERB(repeat) {
    long digest = 0;
    for (long left = number(step->word[1]); left > 0; --left) {
        for (volatile long work = number(step->word[2]); work > 0;) {
            work = work - 1;
        }
        digest = mix(digest, perform_quietly(step->block[0]));
    }
    return digest;
}

// compute MILLISECONDS: until this thread has used as much CPU time.
VERB(compute) {
    struct timespec used = {0};
    while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < number(step->word[1])) {
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    return 0;
}

// sleep MILLISECONDS
VERB(sleep) {
    return usleep(number(step->word[1]) * 1000);
}
