// Defines the functions that stand in for the library's.
#pragma once

#include "spank/shmem/preload/operations.hpp"
#include "spank/shmem/preload/route.hpp"

#include <cstddef>
#include <cstdint>

namespace fathom::shmem {

// A thread's first call starts over in the wrapper. One that is not ours goes on as it came.
template <typename Result, typename... Arguments>
[[gnu::noinline]] Result enter_or_forward(Next<Result(Arguments...)>& library,
                                          Result (*wrapper)(Arguments...),
                                          std::type_identity_t<Arguments>... arguments) {
    return threads::enter() ? wrapper(arguments...) : library(arguments...);
}

} // namespace fathom::shmem

#define FATHOM_LIST(...) __VA_ARGS__

// Declares `name`, and next_<name> as the library's function. The body follows. The two go into the
// list that redirection.cpp reads, as distances, which cost the loader nothing.
#define FATHOM_DEFINE(Result, name, parameters)                                                    \
    static constinit Next<Result parameters> next_##name(#name);                                   \
    asm(".pushsection .rodata.str1.1, \"aMS\", %progbits, 1\n"                                     \
        "1: .asciz \"" #name "\"\n"                                                                \
        ".section fathom_wrappers, \"a\"\n"                                                        \
        ".balign 4\n"                                                                              \
        ".long 1b - ., " #name " - .\n"                                                            \
        ".popsection");                                                                            \
    extern "C" Result name parameters

// A function that returns `handling` if the call is ours.
#define FATHOM_WRAP(Result, name, parameters, arguments, handling)                                 \
    FATHOM_DEFINE(Result, name, parameters) {                                                      \
        if (this_thread == nullptr) [[unlikely]] {                                                 \
            return enter_or_forward(next_##name, name, FATHOM_LIST arguments);                     \
        }                                                                                          \
        return handling;                                                                           \
    }

// shmem_<call> and shmem_ctx_<call>. Both are handled by `handler`, which is called as route() is.
#define FATHOM_WRAP_BOTH(Result, call, parameters, arguments, handler)                             \
    FATHOM_WRAP(Result, shmem_ctx_##call, (Context context, FATHOM_LIST parameters),               \
                (context, FATHOM_LIST arguments),                                                  \
                handler(next_shmem_ctx_##call, context, FATHOM_LIST arguments))                    \
    FATHOM_WRAP(Result, shmem_##call, parameters, arguments,                                       \
                handler(next_shmem_ctx_##call, nullptr, FATHOM_LIST arguments))
