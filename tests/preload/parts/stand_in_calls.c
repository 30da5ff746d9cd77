// A verb for each function of a stand-in: NAME direct|tail|pointer
#include "actor.h"
#include "operands.h"

#ifdef TAKES_ADDRESSES
#define DECLARE(name, count) __attribute__((weak)) int name(PARAMETERS(count));
#define IS_MISSING(name) (name == NULL)
#define POINTER(name) name
#else
#define DECLARE(name, count) int name(PARAMETERS(count));
#define IS_MISSING(name) false
#define POINTER(name) tail_##name
#endif

#define RESULT_digest(value) (value)
#define RESULT_success(value) (value)
#define RESULT_nothing(value) ((void)(value), 0)

#define CALLER(name, count, returns)                                                               \
    DECLARE(name, count)                                                                           \
    __attribute__((noinline)) static int tail_##name(PARAMETERS(count)) {                          \
        return name(ARGUMENTS(count));                                                             \
    }                                                                                              \
    VERB(name) {                                                                                   \
        static __typeof__(name)* volatile pointer = POINTER(name);                                 \
        if (IS_MISSING(name)) {                                                                    \
            return -1;                                                                             \
        }                                                                                          \
        if (is(step->word[1], "direct")) {                                                         \
            return RESULT_##returns(name(OPERANDS(count)));                                        \
        }                                                                                          \
        return RESULT_##returns(                                                                   \
            (is(step->word[1], "tail") ? tail_##name : pointer)(OPERANDS(count)));                 \
    }                                                                                              \
    ADDRESS_VERB(name)

CALLS(CALLER)
