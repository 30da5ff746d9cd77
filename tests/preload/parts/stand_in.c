// A sequential stand-in for MPI or OpenSHMEM.
#include "operands.h"
#include "stage.h"

#include <errno.h>

#if defined(AS_OLD_VERSION)
#define PREFIX "old "
#define EXPORT(name) __asm__(".symver old_" #name "," #name "@STAND_IN_1");
#define BODY(name) int old_##name
#elif defined(AS_IFUNC)
#define PREFIX ""
#define EXPORT(name)                                                                               \
    static __typeof__(body_##name)* choose_##name(void) {                                          \
        return body_##name;                                                                        \
    }                                                                                              \
    __typeof__(body_##name) name __attribute__((ifunc("choose_" #name)));
#define BODY(name) static int body_##name
#else
#define PREFIX ""
#define EXPORT(name)
#define BODY(name) int name
#endif

enum Returns { returns_digest, returns_success, returns_nothing };

static int respond(const char* function, const int* words, size_t size, enum Returns returns) {
    long arguments = 0;
    for (size_t index = 0; index < size / sizeof *words; ++index) {
        arguments = mix(arguments, words[index]);
    }
    const long result = answer(function, arguments);
    if (result % 3 == 0) {
        errno = (int)(result % 30);
    }
    return returns == returns_success ? 0 : (int)result;
}

#define DEFINE(name, count, returns)                                                               \
    BODY(name)(PARAMETERS(count)) {                                                                \
        const int words[] = {count, ARGUMENTS(count)};                                             \
        return respond(PREFIX #name, words, sizeof words, returns_##returns);                      \
    }                                                                                              \
    EXPORT(name)

CALLS(DEFINE)
