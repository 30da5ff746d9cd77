// What all objects of a generated program share: its script, and a way to speak.
#pragma once

#include <setjmp.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

#pragma GCC visibility push(hidden)

// In the script: VERB [WORD]... [( STEP... )]... ;
typedef struct Step {
    const char* word[4];
    const struct Step* block[2];
    int block_count;
    const struct Step* next;
} Step;

// Runs a block in one object, so that the calls go through that object's GOT.
typedef long (*Performer)(const Step* block);

typedef struct {
    Performer performer;
    const Step* block;
} Cue;

typedef struct {
    const Step* script;
    const char* program;
    const char* first_libc;
    bool is_forked;
    atomic_int quiet;
    // The sum of all answers, which does not depend on the order in which threads got them.
    atomic_long answers;
    Cue during_call;
    Cue on_signal;
    sigjmp_buf* landing;
    ucontext_t* coroutine;
    ucontext_t* scheduler;
    Performer actors[100];
    void* handles[100];
    void* kept_address;
    int operands[16];
    int step_count;
    Step steps[4096];
    char text[1 << 17];
} Stage;

// At a fixed address, which needs no symbol, holds in every namespace, and fits in an int.
#define STAGE ((Stage*)0x70000000)

// The name of this object, which is written into it before it is linked.
extern const char identity[];

void open_stage(void);
const Step* cue_named(const char* verb, const char* word);
bool may_start_threads(void);

bool is(const char* word, const char* other);
long number(const char* word);
long mix(long digest, long value);
long mix_text(long digest, const char* text);
void note(const char* what, const char* text, long value);

// What a stand-in does: tells who was called with what, and runs the cue that waits for a call.
long answer(const char* function, long arguments);

#pragma GCC visibility pop
