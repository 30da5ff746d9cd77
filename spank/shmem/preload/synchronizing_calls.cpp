// The list of calls that complete, order or await operations: quiet, fence, test, barriers,
// collectives, locks, the heap and contexts.
#include "spank/shmem/preload/heap.hpp"
#include "spank/shmem/preload/open_mpi.hpp"
#include "spank/shmem/preload/report.hpp"
#include "spank/shmem/preload/wrapper.hpp"

namespace fathom::shmem {
namespace {

using std::ptrdiff_t;
using std::size_t;

void nothing() {}

void quiet_default() {
    quiet(nullptr);
}

void before_barrier_of_all() {
    pool::warm();
    quiet_default();
}

// Leaves a call to the library, after `prepare` if the call is the program's.
template <typename Library, typename... Arguments>
auto after(void (*prepare)(), Library& library, Arguments... arguments) {
    if (threads::are_handled()) {
        prepare();
    }
    const InsideLibrary inside;
    return library(arguments...);
}

// For calls that a program may poll in, with no other in the loop.
void count_poll() {
    if ((this_thread != nullptr || threads::enter()) && this_thread->polls.count()) {
        do_chores();
    }
}

template <typename Library, typename... Arguments>
void order(void (*handle)(Context), Library& library, Arguments... context) {
    if (this_thread == nullptr && !threads::enter()) {
        library(context...);
        return;
    }
    handle(Context{context...});
    count_poll();
}

// A block in a NIC's memory stays there when it is resized.
bool is_of_heap(const void* old) {
    return old == nullptr || direct::map.pes == 0 || direct::map.heap.holds(old);
}

void* allocated(void* start, size_t bytes) {
    if (threads::are_handled() && bytes > 0) {
        if (start != nullptr) {
            direct::add_allocation(start, bytes);
        } else {
            report::note(Fact::heap_exhausted);
            report::write();
        }
    }
    return start;
}

void* resize(Next<void*(void*, size_t)>& library, void* old, size_t bytes) {
    if (old != nullptr && threads::are_handled()) {
        after(before_barrier_of_all, heap::await_updates);
    }
    return allocated(after(before_barrier_of_all, library, old, bytes),
                     is_of_heap(old) ? bytes : 0);
}

} // namespace

FATHOM_DEFINE(void, shmem_quiet, ()) {
    order(quiet, next_shmem_quiet);
}

FATHOM_DEFINE(void, shmem_fence, ()) {
    order(fence, next_shmem_fence);
}

FATHOM_DEFINE(void, shmem_ctx_quiet, (Context context)) {
    order(quiet, next_shmem_ctx_quiet, context);
}

FATHOM_DEFINE(void, shmem_ctx_fence, (Context context)) {
    order(fence, next_shmem_ctx_fence, context);
}

FATHOM_DEFINE(int, shmem_ctx_create, (long options, Context* context)) {
    if (!threads::are_handled()) {
        return next_shmem_ctx_create(options, context);
    }
    *context = pool::lend_to_program((options & open_mpi::private_context) != 0);
    return *context != nullptr ? 0 : -1;
}

FATHOM_DEFINE(void, shmem_ctx_destroy, (Context context)) {
    if (Lane* lane = pool::lane_behind(context)) {
        quiet(context);
        pool::return_from_program(*lane);
    } else {
        next_shmem_ctx_destroy(context);
    }
}

FATHOM_DEFINE(int, shmem_ctx_get_team, (Context context, void* team)) {
    const Lane* lane = pool::lane_behind(context);
    return next_shmem_ctx_get_team(lane != nullptr ? lane->context : context, team);
}

FATHOM_DEFINE(void*, shmem_calloc, (size_t count, size_t size)) {
    size_t bytes = 0;
    if (!threads::are_handled() || __builtin_mul_overflow(count, size, &bytes) || bytes == 0) {
        return after(before_barrier_of_all, next_shmem_calloc, count, size);
    }
    return allocated(after(before_barrier_of_all, heap::allocate_cleared, bytes), bytes);
}

FATHOM_DEFINE(void*, shmem_realloc, (void* old, size_t bytes)) {
    return resize(next_shmem_realloc, old, bytes);
}

FATHOM_DEFINE(void*, shrealloc, (void* old, size_t bytes)) {
    return resize(next_shrealloc, old, bytes);
}

// The only transfer of the library's own that is left for a later quiet to complete.
FATHOM_DEFINE(void, shmemx_alltoall_global_nb,
              (void* target, const void* source, size_t bytes, long* counter)) {
    after(drain_pool, next_shmemx_alltoall_global_nb, target, source, bytes, counter);
    if (threads::are_handled()) {
        const LaneGuard guard(pool::default_lane());
        for (int pe = 0; pe < static_cast<int>(report::contents().pes); ++pe) {
            pool::default_lane().expect(Completion::queued, pe, direct::peer_bit(pe));
        }
    }
}

#define AFTER(prepare, Result, name, parameters, ...)                                              \
    FATHOM_DEFINE(Result, name, parameters) {                                                      \
        return after(prepare, next_##name __VA_OPT__(, ) __VA_ARGS__);                             \
    }

#define ALLOCATION(name, parameters, bytes, ...)                                                   \
    FATHOM_DEFINE(void*, name, parameters) {                                                       \
        return allocated(after(before_barrier_of_all, next_##name, __VA_ARGS__), bytes);           \
    }

// A collective call on an active set of PEs.
#define ACTIVE_SET int first, int log_stride, int pes
#define COLLECTIVE(name, parameters, ...)                                                          \
    AFTER(drain_pool, void, name,                                                                  \
          (void* target, const void* source, FATHOM_LIST parameters, ACTIVE_SET, long* sync),      \
          target, source, __VA_ARGS__, first, log_stride, pes, sync)

#define SIZED_COLLECTIVES(bits)                                                                    \
    COLLECTIVE(shmem_broadcast##bits, (size_t count, int root), count, root)                       \
    COLLECTIVE(shmem_collect##bits, (size_t count), count)                                         \
    COLLECTIVE(shmem_fcollect##bits, (size_t count), count)                                        \
    COLLECTIVE(shmem_alltoall##bits, (size_t count), count)                                        \
    COLLECTIVE(shmem_alltoalls##bits,                                                              \
               (ptrdiff_t target_stride, ptrdiff_t source_stride, size_t count), target_stride,    \
               source_stride, count)

#define REDUCTION(name)                                                                            \
    AFTER(drain_pool, void, name##_to_all,                                                         \
          (void* target, const void* source, int count, ACTIVE_SET, void* work, long* sync),       \
          target, source, count, first, log_stride, pes, work, sync)

#define COMPLEX_REDUCTIONS(type) REDUCTION(type##_sum) REDUCTION(type##_prod)
#define REAL_REDUCTIONS(type) COMPLEX_REDUCTIONS(type) REDUCTION(type##_min) REDUCTION(type##_max)
#define INTEGER_REDUCTIONS(type)                                                                   \
    REAL_REDUCTIONS(type) REDUCTION(type##_and) REDUCTION(type##_or) REDUCTION(type##_xor)

#define BARRIER(name)                                                                              \
    AFTER(quiet_default, void, name, (ACTIVE_SET, long* sync), first, log_stride, pes, sync)

// The library's own makes no progress, so a loop around it could wait for ever.
#define TEST(name, T)                                                                              \
    FATHOM_DEFINE(int, shmem_##name##_test, (T * word, int comparison, T value)) {                 \
        count_poll();                                                                              \
        return next_shmem_##name##_test(word, comparison, value);                                  \
    }

TEST(short, short)
TEST(int, int)
TEST(long, long)
TEST(longlong, long long)
TEST(ushort, unsigned short)
TEST(uint, unsigned)
TEST(ulong, unsigned long)
TEST(ulonglong, unsigned long long)
TEST(int32, std::int32_t)
TEST(int64, std::int64_t)
TEST(uint32, std::uint32_t)
TEST(uint64, std::uint64_t)
TEST(size, size_t)
TEST(ptrdiff, ptrdiff_t)

AFTER(before_barrier_of_all, void, shmem_barrier_all, ())
AFTER(before_barrier_of_all, void, shmem_sync_all, ())
BARRIER(shmem_barrier)
BARRIER(shmem_sync)
BARRIER(shmem_sync_deprecated)
AFTER(nothing, void, shmem_set_lock, (long* lock), lock)
AFTER(do_chores, int, shmem_test_lock, (long* lock), lock)
AFTER(quiet_default, void, shmem_clear_lock, (long* lock), lock)

ALLOCATION(shmem_malloc, (size_t bytes), bytes, bytes)
ALLOCATION(shmalloc, (size_t bytes), bytes, bytes)
ALLOCATION(shmem_align, (size_t alignment, size_t bytes), bytes, alignment, bytes)
ALLOCATION(shmemalign, (size_t alignment, size_t bytes), bytes, alignment, bytes)
// With a hint, the memory may be a NIC's.
ALLOCATION(shmem_malloc_with_hints, (size_t bytes, long hints), hints ? 0 : bytes, bytes, hints)
ALLOCATION(shmemx_malloc_with_hint, (size_t bytes, long hints), hints ? 0 : bytes, bytes, hints)
AFTER(quiet_default, void, shmem_free, (void* start), start)
AFTER(quiet_default, void, shfree, (void* start), start)

SIZED_COLLECTIVES(32)
SIZED_COLLECTIVES(64)
COMPLEX_REDUCTIONS(shmem_complexf)
COMPLEX_REDUCTIONS(shmem_complexd)
REAL_REDUCTIONS(shmem_float)
REAL_REDUCTIONS(shmem_double)
REAL_REDUCTIONS(shmem_longdouble)
INTEGER_REDUCTIONS(shmem_short)
INTEGER_REDUCTIONS(shmem_int)
INTEGER_REDUCTIONS(shmem_long)
INTEGER_REDUCTIONS(shmem_longlong)
INTEGER_REDUCTIONS(shmemx_int16)
INTEGER_REDUCTIONS(shmemx_int32)
INTEGER_REDUCTIONS(shmemx_int64)

} // namespace fathom::shmem
