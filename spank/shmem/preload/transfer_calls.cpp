// The list of puts and gets: typed, sized, strided, non-blocking and with a signal.
#include "spank/shmem/preload/open_mpi.hpp"
#include "spank/shmem/preload/wrapper.hpp"

namespace fathom::shmem {
namespace {

using namespace operations;
using std::ptrdiff_t;
using std::size_t;
using std::uint64_t;

using SignalCall = void(Context, void*, const void*, size_t, uint64_t*, uint64_t, int, int);
constinit Next<void(Context, void*, const void*, size_t, int)> library_put("shmem_ctx_putmem");

// If the processor does the atomics on the signal word, the library must not do this one.
template <size_t size, Completion completion>
[[gnu::noinline]] void put_with_signal(Next<SignalCall>& library, Context context, void* target,
                                       const void* source, size_t count, uint64_t* signal,
                                       uint64_t value, int update, int pe) {
    const Shift shift = direct::shift_to(signal, pe, true);
    if (shift == direct::out_of_reach) {
        send<completion>(library, context, target, source, count, signal, value, update, pe);
        return;
    }
    route<Put<1, Completion::sent>>(library_put, context, target, source, count * size, pe);
    if (direct::shift_to(target, pe, false) == direct::out_of_reach) {
        quiet(context);
    }
    honour_fences(context, direct::peer_bit(pe), nullptr);
    if (update == open_mpi::signal_set) {
        Posted<swap>::perform(shift, signal, value, pe);
    } else {
        Posted<add>::perform(shift, signal, value, pe);
    }
}

} // namespace

#define BLOCK(call, Operation, size, completion)                                                   \
    FATHOM_WRAP_BOTH(void, call, (void* target, const void* source, size_t count, int pe),         \
                     (target, source, count, pe),                                                  \
                     (route<Operation<size, Completion::completion>>))

#define STRIDED(call, Operation)                                                                   \
    FATHOM_WRAP_BOTH(void, call,                                                                   \
                     (void* target, const void* source, ptrdiff_t target_stride,                   \
                      ptrdiff_t source_stride, size_t count, int pe),                              \
                     (target, source, target_stride, source_stride, count, pe), route<Operation>)

#define SIGNALLING(call, size, completion)                                                         \
    FATHOM_WRAP_BOTH(void, call,                                                                   \
                     (void* target, const void* source, size_t count, uint64_t* signal,            \
                      uint64_t value, int update, int pe),                                         \
                     (target, source, count, signal, value, update, pe),                           \
                     (put_with_signal<size, Completion::completion>))

#define CONTIGUOUS(put, get, size)                                                                 \
    BLOCK(put, Put, size, sent)                                                                    \
    BLOCK(put##_nbi, Put, size, queued)                                                            \
    BLOCK(get, Get, size, done)                                                                    \
    BLOCK(get##_nbi, Get, size, queued)                                                            \
    SIGNALLING(put##_signal, size, sent)                                                           \
    SIGNALLING(put##_signal_nbi, size, queued)

#define SIZED(bits)                                                                                \
    CONTIGUOUS(put##bits, get##bits, bits / 8)                                                     \
    STRIDED(iput##bits, PutStrided<bits / 8>)                                                      \
    STRIDED(iget##bits, GetStrided<bits / 8>)

#define TYPED(name, T)                                                                             \
    CONTIGUOUS(name##_put, name##_get, sizeof(T))                                                  \
    STRIDED(name##_iput, PutStrided<sizeof(T)>)                                                    \
    STRIDED(name##_iget, GetStrided<sizeof(T)>)                                                    \
    FATHOM_WRAP_BOTH(void, name##_p, (void* target, T value, int pe), (target, value, pe),         \
                     route<PutValue>)                                                              \
    FATHOM_WRAP_BOTH(T, name##_g, (const T* source, int pe), (source, pe), route<GetValue>)

// Open MPI's names from before the standard had these types.
#define EXTENSION(name, T)                                                                         \
    FATHOM_WRAP(void, shmemx_##name##_p, (void* target, T value, int pe), (target, value, pe),     \
                shmem_##name##_p(target, value, pe))                                               \
    FATHOM_WRAP(T, shmemx_##name##_g, (const T* source, int pe), (source, pe),                     \
                shmem_##name##_g(source, pe))

CONTIGUOUS(putmem, getmem, 1)
SIZED(8)
SIZED(16)
SIZED(32)
SIZED(64)
SIZED(128)
TYPED(float, float)
TYPED(double, double)
TYPED(longdouble, long double)
TYPED(char, char)
TYPED(schar, signed char)
TYPED(short, short)
TYPED(int, int)
TYPED(long, long)
TYPED(longlong, long long)
TYPED(uchar, unsigned char)
TYPED(ushort, unsigned short)
TYPED(uint, unsigned)
TYPED(ulong, unsigned long)
TYPED(ulonglong, unsigned long long)
TYPED(int8, std::int8_t)
TYPED(int16, std::int16_t)
TYPED(int32, std::int32_t)
TYPED(int64, std::int64_t)
TYPED(uint8, std::uint8_t)
TYPED(uint16, std::uint16_t)
TYPED(uint32, std::uint32_t)
TYPED(uint64, std::uint64_t)
TYPED(size, std::size_t)
TYPED(ptrdiff, std::ptrdiff_t)
EXTENSION(int16, std::int16_t)
EXTENSION(int32, std::int32_t)
EXTENSION(int64, std::int64_t)

} // namespace fathom::shmem
