// An actor is a program or library that performs steps. It knows the verbs that were linked into
// it.
#pragma once

#include "stage.h"

#pragma GCC visibility push(hidden)

typedef struct {
    const char* name;
    long (*act)(const Step* step);
} Verb;

// Returns a digest of the steps' results.
long perform(const Step* block);
long perform_quietly(const Step* block);

#pragma GCC visibility pop

// The body follows, and returns the step's result.
#define VERB(name)                                                                                 \
    static long act_##name(const Step* step);                                                      \
    __attribute__((used, section("verbs"))) static const Verb verb_##name = {#name, act_##name};   \
    static long act_##name(__attribute__((unused)) const Step* step)

// address_NAME loader|keep|kept: compares it with the loader's, or with another object's.
// Where an object takes a function's address, the linker binds even its calls at once.
#ifdef TAKES_ADDRESSES
#define ADDRESS_VERB(name)                                                                         \
    VERB(address_##name) {                                                                         \
        static void* volatile in_data = (void*)name;                                               \
        return compare_addresses(step, #name, (void*)name, in_data);                               \
    }
#else
#define ADDRESS_VERB(name)
#endif

__attribute__((visibility("hidden"))) long compare_addresses(const Step* step, const char* name,
                                                             void* in_code, void* in_data);
