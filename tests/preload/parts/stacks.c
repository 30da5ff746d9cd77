// Verbs that perform steps on a stack of the program's own making.
#include "stacks.h"

#include "actor.h"

#include <alloca.h>
#include <pthread.h>
#include <sys/mman.h>

enum { stack_size = 1 << 17, page = 4096 };

stack_t new_stack(void) {
    char* memory =
        mmap(NULL, stack_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory, page, PROT_NONE);
    return (stack_t){.ss_sp = memory, .ss_size = stack_size};
}

// The deepest word that is not zero is a return address, or lies just beyond one.
void note_depth(const char* purpose, stack_t stack) {
    const char* end = (char*)stack.ss_sp + stack.ss_size;
    const long* word = (long*)((char*)stack.ss_sp + page);
    while ((char*)word < end && *word == 0) {
        ++word;
    }
    note("stack", purpose, end - (char*)word);
    munmap(stack.ss_sp, stack.ss_size);
}

static void perform_numbered(int index) {
    perform(STAGE->steps[index].block[0]);
    STAGE->coroutine = NULL;
}

static void* resume(void* unused) {
    if (STAGE->coroutine) {
        swapcontext(STAGE->scheduler, STAGE->coroutine);
    }
    return unused;
}

static stack_t start(const Step* step, ucontext_t* coroutine, ucontext_t* scheduler) {
    const stack_t stack = new_stack();
    getcontext(coroutine);
    coroutine->uc_stack = stack;
    coroutine->uc_link = scheduler;
    makecontext(coroutine, (void (*)(void))perform_numbered, 1, (int)(step - STAGE->steps));
    STAGE->coroutine = coroutine;
    STAGE->scheduler = scheduler;
    resume(NULL);
    return stack;
}

// measure ( STEPS ): quietly, since the stack that output takes would hide a wrapper's.
VERB(measure) {
    ucontext_t contexts[2];
    ++STAGE->quiet;
    const stack_t stack = start(step, &contexts[0], &contexts[1]);
    --STAGE->quiet;
    note_depth("call", stack);
    return STAGE->answers;
}

// coroutine resume|migrate|abandon ( STEPS THAT YIELD ) ( STEPS MEANWHILE )
VERB(coroutine) {
    ucontext_t contexts[2];
    pthread_t other;
    const stack_t stack = start(step, &contexts[0], &contexts[1]);
    const long digest = perform(step->block[1]);
    if (is(step->word[1], "migrate") && may_start_threads()) {
        pthread_create(&other, NULL, resume, NULL);
        pthread_join(other, NULL);
    } else if (!is(step->word[1], "abandon")) {
        resume(NULL);
    }
    munmap(stack.ss_sp, stack.ss_size);
    return digest;
}

VERB(yield) {
    return swapcontext(STAGE->coroutine, STAGE->scheduler);
}

// pad BYTES ( STEPS )
VERB(pad) {
    volatile char* padding = alloca(number(step->word[1]));
    padding[0] = 0;
    return perform(step->block[0]) + padding[0];
}
