// What each kind of OpenSHMEM operation does to memory that is in reach. For route(), each tells
// which argument is the remote address, how far the library takes it, and if it is atomic.
#pragma once

#include "spank/shmem/preload/direct.hpp"

#include <atomic>
#include <cstring>
#include <type_traits>

namespace fathom::shmem::operations {

using direct::Shift;

template <int remote_argument, Completion when, bool atomic = false>
struct Traits {
    static constexpr Completion completion = when;
    static constexpr bool is_atomic = atomic;

    static const void* remote(const void* first, auto second, auto...) {
        if constexpr (remote_argument == 0) {
            return first;
        } else {
            return second;
        }
    }
};

template <typename T = char>
T* shifted(const void* address, Shift shift) {
    return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(address) + shift);
}

// A word may be a flag that a peer waits for and then resets, and memcpy may write it twice.
inline void copy(void* to, const void* from, std::size_t bytes) {
    if (bytes == sizeof(std::uint64_t)) {
        std::memcpy(to, from, sizeof(std::uint64_t));
    } else if (bytes == sizeof(std::uint32_t)) {
        std::memcpy(to, from, sizeof(std::uint32_t));
    } else {
        std::memmove(to, from, bytes);
    }
}

template <std::size_t size>
void copy_strided(void* to, const void* from, std::ptrdiff_t to_stride, std::ptrdiff_t from_stride,
                  std::size_t count) {
    constexpr auto step = static_cast<std::ptrdiff_t>(size);
    for (std::ptrdiff_t index = 0; index < static_cast<std::ptrdiff_t>(count); ++index) {
        std::memcpy(shifted(to, index * to_stride * step),
                    shifted(from, index * from_stride * step), size);
    }
}

struct PutValue : Traits<0, Completion::sent> {
    static void perform(Shift shift, void* target, auto value, int) {
        std::memcpy(shifted(target, shift), &value, sizeof(value));
    }
};

struct GetValue : Traits<0, Completion::done> {
    template <typename T>
    static T perform(Shift shift, const T* source, int) {
        T value;
        std::memcpy(&value, shifted(source, shift), sizeof(value));
        std::atomic_thread_fence(std::memory_order_acquire);
        return value;
    }
};

template <std::size_t size, Completion completion>
struct Put : Traits<0, completion> {
    static void perform(Shift shift, void* target, const void* source, std::size_t count, int) {
        copy(shifted(target, shift), source, count * size);
    }
};

template <std::size_t size, Completion completion>
struct Get : Traits<1, completion> {
    static void perform(Shift shift, void* target, const void* source, std::size_t count, int) {
        copy(target, shifted(source, shift), count * size);
        std::atomic_thread_fence(std::memory_order_acquire);
    }
};

template <std::size_t size>
struct PutStrided : Traits<0, Completion::sent> {
    static void perform(Shift shift, void* target, const void* source, std::ptrdiff_t target_stride,
                        std::ptrdiff_t source_stride, std::size_t count, int) {
        copy_strided<size>(shifted(target, shift), source, target_stride, source_stride, count);
    }
};

template <std::size_t size>
struct GetStrided : Traits<1, Completion::done> {
    static void perform(Shift shift, void* target, const void* source, std::ptrdiff_t target_stride,
                        std::ptrdiff_t source_stride, std::size_t count, int) {
        copy_strided<size>(target, shifted(source, shift), target_stride, source_stride, count);
        std::atomic_thread_fence(std::memory_order_acquire);
    }
};

// The atomic updates. Each gets the call's arguments after the address, and returns the old value.
inline constexpr auto fetch = [](auto word, int) { return word.load(); };
inline constexpr auto swap = [](auto word, auto value, int) { return word.exchange(value); };
inline constexpr auto increment = [](auto word, int) { return word.fetch_add(1); };
inline constexpr auto add = [](auto word, auto value, int) { return word.fetch_add(value); };
inline constexpr auto bit_and = [](auto word, auto value, int) { return word.fetch_and(value); };
inline constexpr auto bit_or = [](auto word, auto value, int) { return word.fetch_or(value); };
inline constexpr auto bit_xor = [](auto word, auto value, int) { return word.fetch_xor(value); };
inline constexpr auto compare_swap = [](auto word, auto expected, auto value, int) {
    word.compare_exchange_strong(expected, value);
    return expected;
};

// An update in its three forms: returning the old value, dropping it, and storing it by quiet.
template <const auto& update>
struct Fetching : Traits<0, Completion::done, true> {
    template <typename T>
    static T perform(Shift shift, T* target, auto... rest) {
        return update(std::atomic_ref(*shifted<T>(target, shift)), rest...);
    }
};

template <const auto& update>
struct Posted : Traits<0, Completion::sent, true> {
    static void perform(Shift shift, auto... arguments) {
        Fetching<update>::perform(shift, arguments...);
    }
};

template <const auto& update>
struct FetchingLater : Traits<1, Completion::queued, true> {
    static void perform(Shift shift, auto* old_value, auto... arguments) {
        *old_value = Fetching<update>::perform(shift, arguments...);
    }
};

} // namespace fathom::shmem::operations
