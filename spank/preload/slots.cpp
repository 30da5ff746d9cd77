// Redirects the slots of an object that the loader has relocated.
#include "spank/preload/slots.hpp"

#include "spank/preload/exec.hpp"
#include "spank/preload/scope.hpp"
#include "spank/preload/seccomp.hpp"
#include "spank/preload/system.hpp"
#include "spank/preload/wrapper.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <optional>
#include <string_view>

namespace fathom::preload {
namespace {

// A program may compare the addresses that two objects have of one function, so the first object
// that refers to it decides for all whether they get the wrapper's.
struct AddressChoice {
    void* definition;
    std::uint32_t name_hash;
    bool is_wrappers;
};

std::array<AddressChoice, 1024> choices;
std::size_t choice_count = 0;

bool gives_wrappers_address(const Import& import, bool if_undecided) {
    const std::uint32_t hash = hash_of(import.name);
    for (const AddressChoice& choice : std::span(choices).first(choice_count)) {
        if (choice.definition == *import.slot && choice.name_hash == hash) {
            return choice.is_wrappers;
        }
    }
    if (choice_count == choices.size()) {
        return false;
    }
    choices[choice_count++] = {*import.slot, hash, if_undecided};
    return if_undecided;
}

// A visitor of imports that passes on those that have a wrapper.
auto if_wrapped(auto visit) {
    return [visit](const Import& import) {
        if (import.name[0] == '_' && import.name[1] == 'Z') { // C++
            return;
        }
        Wrapper wrapper = wrapper_for(import.name);
        wrapper = wrapper.function != nullptr ? wrapper : exec_wrapper_for(import.name);
        wrapper = wrapper.function != nullptr ? wrapper : seccomp_wrapper_for(import.name);
        if (wrapper.function != nullptr) {
            visit(import, wrapper);
        }
    };
}

// Writes to an object's slots, also to those that the loader has made read-only.
class SlotWriter {
public:
    explicit SlotWriter(const Object& object) : object_(object) {
        const auto page = static_cast<Word>(::getpagesize());
        for (const Elf64_Phdr& segment : object.segments()) {
            if (segment.p_type == PT_GNU_RELRO) {
                const Word start = object.base() + segment.p_vaddr;
                begin_ = start / page * page;
                size_ = (start + segment.p_memsz) / page * page - begin_;
            }
        }
    }
    SlotWriter(const SlotWriter&) = delete;
    SlotWriter& operator=(const SlotWriter&) = delete;
    ~SlotWriter() {
        if (is_open_) {
            protect(PROT_READ);
        }
    }

    bool write(void** slot, void* value) {
        const bool is_protected = reinterpret_cast<Word>(slot) - begin_ < size_;
        is_open_ = is_open_ || (is_protected && protect(PROT_READ | PROT_WRITE));
        if (!object_.holds(static_cast<void*>(slot), PF_W) || (is_protected && !is_open_)) {
            return false;
        }
        std::atomic_ref(*slot).store(value, std::memory_order_release);
        return true;
    }

private:
    bool protect(int how) const { return ::syscall(SYS_mprotect, begin_, size_, how) == 0; }

    const Object& object_;
    Word begin_ = 0;
    Word size_ = 0;
    bool is_open_ = false;
};

// A solver's own system() or close() takes other arguments, which a wrapper would spoil. A caller
// that was linked with a sanitizer names no version, but the sanitizer's functions are like libc's.
bool means_libc(const Reference& reference, const void* definition) {
    return (reference.version != nullptr &&
            std::string_view(reference.version).starts_with("GLIBC_")) ||
           libc_object().holds(definition) ||
           object_at(definition).definition("__sanitizer_set_report_path") != nullptr;
}

// What the slot is to hold: null if its calls cannot be watched, and nothing if they need not be.
std::optional<void*> new_value(const Object& object, const Import& import, const Wrapper& wrapper) {
    void* definition = *import.slot;
    if (definition == nullptr || is_in_preload_ahead(definition)) {
        return std::nullopt;
    }
    if (object.is_unbound(import)) {
        definition = certain_definition(object, import);
        if (definition == nullptr && wrapper.takes_only_definition) {
            definition = only_definition(object.reference_of(import));
        }
    }
    // Where another object has taken the definition for libc's, its address is the wrapper's.
    if (wrapper.is_for_libc && !means_libc(object.reference_of(import), definition) &&
        (import.use == Import::Use::call || !gives_wrappers_address(import, false))) {
        return std::nullopt;
    }
    if (definition == nullptr) {
        return wrapper.library != nullptr || wrapper.jumps
                   ? nullptr
                   : thunk_for(wrapper.function, wrapper.detail, wrapper.words,
                               {import.slot, object.got(), import.index});
    }
    if (wrapper.library != nullptr && !wrapper.library->holds(definition)) {
        return std::nullopt;
    }
    if (import.use != Import::Use::call) {
        // Its own code has that address built in: of a definition, or of an entry of its PLT.
        if (program_object().holds(definition)) {
            return std::nullopt;
        }
        if (wrapper.address != Wrapper::Address::always && !gives_wrappers_address(import, true)) {
            return nullptr;
        }
    }
    return stand_in(wrapper, definition);
}

} // namespace

void* stand_in(const Wrapper& wrapper, void* definition) {
    if (wrapper.library != nullptr) {
        return wrapper.library->holds(definition) ? wrapper.function : nullptr;
    }
    return thunk_for(wrapper.function, wrapper.detail, definition);
}

void bypass_other_wrappers() {
    SlotWriter writer(own_object());
    own_object().for_each_import([&](const Import& import) {
        // An allocator has to be the program's, and UCX has to hear of changed mappings.
        constexpr std::array<std::string_view, 4> shared{"calloc", "mmap", "mremap", "munmap"};
        if (import.use == Import::Use::call && !libc_object().holds(*import.slot) &&
            std::ranges::count(shared, import.name) == 0) {
            if (void* definition = libc_object().chosen_definition(import.name)) {
                writer.write(import.slot, definition);
            }
        }
    });
}

bool note_taken_addresses(const Object& object) {
    std::optional<bool> lacks_plt;
    object.for_each_other(if_wrapped([&](const Import& import, const Wrapper& wrapper) {
        lacks_plt = lacks_plt ? *lacks_plt : object.is_built_without_plt();
        const bool only_tests = wrapper.address == Wrapper::Address::if_weak &&
                                ELF64_ST_BIND(import.symbol->st_info) == STB_WEAK;
        if (import.use == Import::Use::data ||
            (import.use == Import::Use::address && !(*lacks_plt || only_tests))) {
            gives_wrappers_address(import, false);
        }
    }));
    return lacks_plt.has_value();
}

void redirect_slots(const Object& object, bool also_outside_plt) {
    SlotWriter writer(object);
    const auto redirect = if_wrapped([&](const Import& import, const Wrapper& wrapper) {
        const auto value = new_value(object, import, wrapper);
        if (value && (*value == nullptr || !writer.write(import.slot, *value))) {
            on_unwatched(wrapper);
        }
    });
    object.for_each_call(redirect);
    if (also_outside_plt) {
        object.for_each_other(redirect);
    }
}

} // namespace fathom::preload
