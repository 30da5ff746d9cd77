// The list of atomic operations, with their deprecated names.
#include "spank/shmem/preload/wrapper.hpp"

namespace fathom::shmem {

using namespace operations;

// What follows the address in a call: as parameters, and as arguments.
#define NO_OPERAND(T) int pe
#define NO_OPERAND_NAMES pe
#define OPERAND(T) T value, int pe
#define OPERAND_NAMES value, pe
#define TWO_OPERANDS(T) T expected, T value, int pe
#define TWO_OPERANDS_NAMES expected, value, pe

#define POSTED(call, T, REST, update)                                                              \
    FATHOM_WRAP_BOTH(void, call, (T * target, REST(T)), (target, REST##_NAMES),                    \
                     route<Posted<update>>)

#define FETCHING(call, T, REST, update)                                                            \
    FATHOM_WRAP_BOTH(T, call, (T * target, REST(T)), (target, REST##_NAMES),                       \
                     route<Fetching<update>>)                                                      \
    FATHOM_WRAP_BOTH(void, call##_nbi, (T * old_value, T * target, REST(T)),                       \
                     (old_value, target, REST##_NAMES), route<FetchingLater<update>>)

#define RENAMED(Result, old_name, call, T, REST)                                                   \
    FATHOM_WRAP(Result, old_name, (T * target, REST(T)), (target, REST##_NAMES),                   \
                shmem_##call(target, REST##_NAMES))

#define EXCHANGES(name, T)                                                                         \
    FETCHING(name##_atomic_fetch, T, NO_OPERAND, fetch)                                            \
    FETCHING(name##_atomic_swap, T, OPERAND, swap)                                                 \
    POSTED(name##_atomic_set, T, OPERAND, swap)

#define BITWISE(name, T, operation)                                                                \
    FETCHING(name##_atomic_fetch##operation, T, OPERAND, bit##operation)                           \
    POSTED(name##_atomic##operation, T, OPERAND, bit##operation)

#define INTEGER(name, T)                                                                           \
    EXCHANGES(name, T)                                                                             \
    FETCHING(name##_atomic_compare_swap, T, TWO_OPERANDS, compare_swap)                            \
    FETCHING(name##_atomic_fetch_inc, T, NO_OPERAND, increment)                                    \
    FETCHING(name##_atomic_fetch_add, T, OPERAND, add)                                             \
    POSTED(name##_atomic_inc, T, NO_OPERAND, increment)                                            \
    POSTED(name##_atomic_add, T, OPERAND, add)

#define INTEGER_WITH_BITS(name, T)                                                                 \
    INTEGER(name, T)                                                                               \
    BITWISE(name, T, _and)                                                                         \
    BITWISE(name, T, _or)                                                                          \
    BITWISE(name, T, _xor)

#define OLD_EXCHANGES(old, name, T)                                                                \
    RENAMED(T, old##_fetch, name##_atomic_fetch, T, NO_OPERAND)                                    \
    RENAMED(T, old##_swap, name##_atomic_swap, T, OPERAND)                                         \
    RENAMED(void, old##_set, name##_atomic_set, T, OPERAND)

#define OLD_INTEGER(old, name, T)                                                                  \
    OLD_EXCHANGES(old, name, T)                                                                    \
    RENAMED(T, old##_cswap, name##_atomic_compare_swap, T, TWO_OPERANDS)                           \
    RENAMED(T, old##_finc, name##_atomic_fetch_inc, T, NO_OPERAND)                                 \
    RENAMED(T, old##_fadd, name##_atomic_fetch_add, T, OPERAND)                                    \
    RENAMED(void, old##_inc, name##_atomic_inc, T, NO_OPERAND)                                     \
    RENAMED(void, old##_add, name##_atomic_add, T, OPERAND)

#define OLD_BITWISE(name, T, operation)                                                            \
    RENAMED(T, shmemx_##name##_atomic_fetch##operation, name##_atomic_fetch##operation, T,         \
            OPERAND)                                                                               \
    RENAMED(void, shmemx_##name##_atomic##operation, name##_atomic##operation, T, OPERAND)

#define OLD_BITS(name, T)                                                                          \
    OLD_BITWISE(name, T, _and)                                                                     \
    OLD_BITWISE(name, T, _or)                                                                      \
    OLD_BITWISE(name, T, _xor)

EXCHANGES(float, float)
EXCHANGES(double, double)
INTEGER(size, std::size_t)
INTEGER(ptrdiff, std::ptrdiff_t)
INTEGER_WITH_BITS(int, int)
INTEGER_WITH_BITS(long, long)
INTEGER_WITH_BITS(longlong, long long)
INTEGER_WITH_BITS(uint, unsigned)
INTEGER_WITH_BITS(ulong, unsigned long)
INTEGER_WITH_BITS(ulonglong, unsigned long long)
INTEGER_WITH_BITS(int32, std::int32_t)
INTEGER_WITH_BITS(int64, std::int64_t)
INTEGER_WITH_BITS(uint32, std::uint32_t)
INTEGER_WITH_BITS(uint64, std::uint64_t)
OLD_EXCHANGES(shmem_float, float, float)
OLD_EXCHANGES(shmem_double, double, double)
OLD_INTEGER(shmem_int, int, int)
OLD_INTEGER(shmem_long, long, long)
OLD_INTEGER(shmem_longlong, longlong, long long)
// Open MPI 4 has these two types' arithmetic with a context only under the names int and long.
OLD_INTEGER(shmemx_int32, int, std::int32_t)
OLD_INTEGER(shmemx_int64, long, std::int64_t)
OLD_BITS(int32, std::int32_t)
OLD_BITS(int64, std::int64_t)
OLD_BITS(uint32, std::uint32_t)
OLD_BITS(uint64, std::uint64_t)

static constinit Next<int()> library_my_pe("shmem_my_pe");

// The library makes this an atomic of its own, which must not meet the processor's.
FATHOM_WRAP(std::uint64_t, shmem_signal_fetch, (std::uint64_t * signal), (signal),
            shmem_uint64_atomic_fetch(signal, library_my_pe()))

} // namespace fathom::shmem
