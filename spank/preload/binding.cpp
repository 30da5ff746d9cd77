// A wrapper together with the one definition that it stands before.
#include "spank/preload/binding.hpp"

#include "spank/preload/object.hpp"

#include <algorithm>
#include <array>

namespace fathom::preload {

[[gnu::used]] alignas(64) constinit std::array<Binding, FATHOM_THUNK_COUNT> bindings
    asm("fathom_bindings"){};

namespace {

std::size_t bindings_used = 0;

char* thunk_of(const Binding& binding) {
    return fathom_thunks + (&binding - bindings.data()) * thunk_size;
}

// The loader has put the definition into the slot, which goes back to what was there: this
// binding's thunk, or that of a preload which stands before this one.
void settle(Binding& binding) {
    const std::atomic_ref slot(*binding.lazy.slot);
    if (void* definition = slot; definition != binding.occupant) {
        binding.next = definition;
        binding.entry = binding.wrapper;
        slot = binding.occupant;
    }
}

template <typename... Words>
Word call_first(Bound bound, Words... words) {
    Binding& binding = *bound.get();
    void* unknown = nullptr;
    binding.occupant.compare_exchange_strong(unknown, std::atomic_ref(*binding.lazy.slot));
    const Word result = call(binding.wrapper, bound, words...);
    settle(binding);
    return result;
}

bool is_of_closed_library(const Binding& binding) {
    return !object_at(binding.lazy.slot != nullptr ? static_cast<void*>(binding.lazy.slot)
                                                   : binding.next.load());
}

// The binding that passes the test, or else one that is free.
Binding* find_or_take(auto test) {
    const auto used = std::span(bindings).first(bindings_used);
    auto found = std::ranges::find_if(used, test);
    if (found == used.end() && bindings_used < bindings.size()) {
        return &bindings[bindings_used++];
    }
    found = found != used.end() ? found : std::ranges::find_if(used, is_of_closed_library);
    return found != used.end() ? &*found : nullptr;
}

} // namespace

void* Bound::definition() const {
    const Binding& own = *get();
    if (own.entry == own.wrapper) {
        return own.next;
    }
    void* found = std::atomic_ref(*own.lazy.slot);
    return found != own.occupant ? found : nullptr;
}

bool has_unreturned_first_call(bool (*test)(const void* detail)) {
    return std::ranges::any_of(std::span(bindings).first(bindings_used), [&](const Binding& own) {
        return own.occupant != nullptr && own.entry != own.wrapper && test(own.detail);
    });
}

void* thunk_for(void* wrapper, const void* detail, void* definition) {
    const auto is_same = [&](const Binding& binding) {
        return binding.next.load(std::memory_order_relaxed) == definition &&
               binding.detail == detail && binding.wrapper == wrapper &&
               binding.lazy.slot == nullptr;
    };
    Binding* binding = find_or_take(is_same);
    if (binding != nullptr && !is_same(*binding)) {
        new (binding) Binding{wrapper, definition, detail, wrapper};
    }
    return binding != nullptr ? thunk_of(*binding) : nullptr;
}

void* thunk_for(void* wrapper, const void* detail, std::size_t words, const LazySlot& lazy) {
    // A library that was closed may have had a slot at the same address.
    Binding* binding = find_or_take([&](const Binding& old) { return old.lazy.slot == lazy.slot; });
    if (binding == nullptr) {
        return nullptr;
    }
    void* first = for_words(words, []<typename... Words>() { return &call_first<Words...>; });
    new (binding) Binding{first, thunk_of(*binding) + second_entry, detail, wrapper, lazy};
    return thunk_of(*binding);
}

} // namespace fathom::preload
