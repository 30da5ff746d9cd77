// A wrapper together with the one definition that it stands before. Each such pair has a thunk,
// whose address goes into the program's slots, so one wrapper serves any number of definitions and
// never has to guess from its return address whose call it has.
#pragma once

#include "spank/preload/machine.hpp"

#include <atomic>
#include <bit>
#include <utility>

namespace fathom::preload {

// A slot that the loader binds at its first call.
struct LazySlot {
    void** slot;
    void** got;
    std::size_t index;
};

struct Binding {
    std::atomic<void*> entry; // the wrapper, once the definition is known
    std::atomic<void*> next;
    const void* detail;
    void* wrapper;
    LazySlot lazy;
    std::atomic<void*> occupant; // of that slot, before the loader wrote to it
};

// A pointer that travels in a floating-point register, so that the program's arguments, which are
// all integers and pointers, stay where they are.
template <typename Target>
class Passenger {
public:
    explicit Passenger(Target* pointer) : bits_(std::bit_cast<double>(pointer)) {}

    [[nodiscard]] Target* get() const { return std::bit_cast<Target*>(bits_); }

private:
    double bits_;
};

// A wrapper's first parameter.
class Bound : public Passenger<Binding> {
public:
    using Passenger::Passenger;

    // What the caller would have called without the wrapper.
    [[nodiscard]] void* next() const { return get()->next.load(std::memory_order_relaxed); }

    template <typename Detail>
    [[nodiscard]] const Detail& detail() const {
        return *static_cast<const Detail*>(get()->detail);
    }

    // The function behind next(). Null until the loader has bound a lazy slot.
    [[nodiscard]] void* definition() const;
};

// A wrapper passes on exactly as many words as its function has, since the stack may end there.
// Six is the least, as those are in registers.
inline constexpr std::size_t fewest_words = 6;
inline constexpr std::size_t most_words = 13;

template <std::size_t>
using NthWord = Word;

// `instance.operator()<Word, ...>()`, with that many words.
template <std::size_t tried = fewest_words>
void* for_words(std::size_t words, auto instance) {
    if constexpr (tried < most_words) {
        if (words > tried) {
            return for_words<tried + 1>(words, instance);
        }
    }
    return [&]<std::size_t... index>(std::index_sequence<index...>) {
        return reinterpret_cast<void*>(instance.template operator()<NthWord<index>...>());
    }
    (std::make_index_sequence<tried>());
}

// Whether a lazy slot's first call has begun and not returned, for a wrapper whose detail passes
// the test. Until it does, the slot holds what the loader has bound, and its calls go unwatched.
bool has_unreturned_first_call(bool (*test)(const void* detail));

// These give a thunk, or null if all are in use. They are for use within any_object, whose lock
// guards them. The same arguments give the same thunk.
void* thunk_for(void* wrapper, const void* detail, void* definition);

// The first call goes through the loader, and what that has bound serves from then on.
void* thunk_for(void* wrapper, const void* detail, std::size_t words, const LazySlot& lazy);

} // namespace fathom::preload
