// The wrappers for everything in calls.txt. They pass arguments on as machine words, so they fit
// every MPI's handles.
#include "spank/preload/scope.hpp"
#include "spank/preload/wrapper.hpp"
#include "spank/variance/probe/lifecycle.hpp"
#include "spank/variance/probe/locks.hpp"
#include "spank/variance/probe/openmp.hpp"

#include <cstdarg>
#include <cstring>

namespace fathom::variance {
namespace {

using preload::Wrapper;

// Counts are among the first four arguments.
[[gnu::always_inline]] inline Word size_of(const Call& function, Word first, Word second,
                                           Word third, Word fourth, auto...) {
    const std::array words{first, second, third, fourth};
    const Word count = words[function.count_argument];
    switch (function.count) {
    case Count::value:
        // The upper half of a register that holds an int is undefined.
        return Word{static_cast<std::uint32_t>(count)} *
               (function.factor_argument != 0
                    ? static_cast<std::uint32_t>(words[function.factor_argument])
                    : 1);
    case Count::large:
        return count;
    case Count::reference:
        return count != 0 ? *reinterpret_cast<const std::uint32_t*>(count) : 0;
    default:
        return 0;
    }
}

// The site travels beside the binding, so the program's arguments stay in their registers.
using CallSite = preload::Passenger<const void>;

template <typename... Words>
[[gnu::noinline]] Word timed(Bound bound, CallSite site, Words... words) {
    FATHOM_LEAVE_ON_UNWINDING;
    const Call& function = bound.detail<Call>();
    if (!is_recorded(function.family, function.role)) {
        return call(bound.next(), words...);
    }
    begin_call(FATHOM_FRAME, site.get(), size_of(function, words...), function.role);
    const Word result = call(bound.next(), words...);
    end_call(FATHOM_FRAME);
    return result;
}

template <Role role, typename... Words>
Word intercept(Bound bound, Words... words) {
    ThreadState& thread = this_thread;
    if (thread.is_in_call(FATHOM_FRAME)) {
        return call(bound.next(), words...);
    }
    const void* site = __builtin_return_address(0);
    if (const std::uint32_t polls = thread.skips.polls; role == Role::poll && polls != 0) {
        thread.skips.polls = polls - 1;
        return unrecorded(bound, words...);
    }
    if (role == Role::communication) {
        thread.lone_locks = 0;
    }
    if (role != Role::poll && passes(site)) {
        return unrecorded(bound, words...);
    }
    return timed(bound, CallSite(site), words...);
}

template <typename... Words>
Word start(Bound bound, Words... words) {
    if (this_thread.is_in_call(FATHOM_FRAME)) {
        return call(bound.next(), words...);
    }
    const Word result = unrecorded(bound, words...);
    start_runtime(bound.detail<Call>().family);
    return result;
}

template <typename... Words>
Word finish(Bound bound, Words... words) {
    if (this_thread.is_in_call(FATHOM_FRAME)) {
        return call(bound.next(), words...);
    }
    finish_runtime();
    return unrecorded(bound, words...);
}

Word jump(Bound bound, Word buffer, Word value) {
    this_thread.move_to(in_program);
    return call(bound.next(), buffer, value);
}

// With another status, it is more likely a signal handler that gives up.
Word exit_at_once(Bound bound, int status) {
    if (status == 0) {
        finish_without_destructors();
    }
    return call(bound.next(), status);
}

Word isolate(Bound bound, long space, Word file, Word mode) {
    if (space != LM_ID_BASE) {
        note_unwatched_calls();
    }
    return call(bound.next(), space, file, mode);
}

// Floating-point arguments cannot be passed on as words. But libc's printf is no more than its
// vprintf with a va_list, and so on.
constinit std::array<preload::Binding, 4> printers{};

template <std::size_t printer, typename... Words>
Word print(Words... words, Word format, ...) {
    std::va_list values;
    va_start(values, format);
    const Bound bound(&printers[printer]);
    const auto list = reinterpret_cast<Word>(&values);
    const void* site = __builtin_return_address(0);
    const Word result = this_thread.is_in_call(FATHOM_FRAME) || this_thread.recorder == nullptr
                            ? call(bound.next(), words..., format, list)
                        : passes(site)
                            ? unrecorded(bound, words..., format, list)
                            : timed(bound, CallSite(site), words..., format, list, Word(), Word());
    va_end(values);
    return result;
}

template <std::size_t printer, typename... Words>
Wrapper print_wrapper(const char* with_list) {
    printers[printer].next = preload::libc_object().definition(with_list);
    printers[printer].detail = call_named(with_list);
    if (printers[printer].next == nullptr) {
        return {};
    }
    return {.function = reinterpret_cast<void*>(&print<printer, Words...>),
            .library = &preload::libc_object()};
}

Wrapper print_wrapper(std::string_view name) {
    return name == "printf"         ? print_wrapper<0>("vprintf")
           : name == "fprintf"      ? print_wrapper<1, Word>("vfprintf")
           : name == "__printf_chk" ? print_wrapper<2, Word>("__vprintf_chk")
                                    : print_wrapper<3, Word, Word>("__vfprintf_chk");
}

template <Role role>
void* interceptor(const Call& function) {
    return preload::for_words(function.words,
                              []<typename... Words>() { return &intercept<role, Words...>; });
}

void* function_for(const Call& function) {
    switch (function.role) {
    case Role::communication:
        return interceptor<Role::communication>(function);
    case Role::io:
        return interceptor<Role::io>(function);
    case Role::poll:
        return interceptor<Role::poll>(function);
    case Role::lock:
        return lock_wrapper(function.family);
    case Role::start:
        return reinterpret_cast<void*>(start<Word, Word, Word, Word, Word, Word>);
    case Role::finish:
        return reinterpret_cast<void*>(finish<Word, Word>);
    case Role::jump:
        return reinterpret_cast<void*>(jump);
    case Role::exit:
        return reinterpret_cast<void*>(exit_at_once);
    case Role::isolation:
        return reinterpret_cast<void*>(isolate);
    default:
        return openmp_wrapper(function);
    }
}

} // namespace
} // namespace fathom::variance

namespace fathom::preload {

using namespace variance;

void on_start() {
    begin_process();
}

void on_new_object(const Object& object) {
    if (object.definition("PAPI_library_init") != nullptr) {
        leave_counters_to_program();
    }
}

Wrapper wrapper_for(const char* name) {
    const Call* function = call_named(name);
    if (function == nullptr) {
        return {};
    }
    if (function->role == Role::print) {
        return print_wrapper(name);
    }
    // mpi4py tests for MPI_Send_c and its kin before each call.
    const bool may_be_missing = function->count == Count::large;
    return {.function = function_for(*function),
            .detail = function,
            .words = function->words,
            .address = may_be_missing ? Wrapper::Address::if_weak : Wrapper::Address::if_no_plt,
            .jumps = function->role == Role::isolation,
            .is_for_libc = function->family >= Family::libc};
}

void on_unwatched(const Wrapper& wrapper) {
    if (is_missed_if_unseen(static_cast<const Call*>(wrapper.detail))) {
        note_unwatched_calls();
    }
}

} // namespace fathom::preload
