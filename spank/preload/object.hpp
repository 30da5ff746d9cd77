// A loaded program or library, read through its dynamic section.
#pragma once

#include "spank/preload/machine.hpp"

#include <link.h>

#include <span>

namespace fathom::preload {

// The hash of DT_GNU_HASH.
constexpr std::uint32_t hash_of(const char* name) {
    std::uint32_t hash = 5381;
    for (; *name != '\0'; ++name) {
        hash = hash * 33 + static_cast<unsigned char>(*name);
    }
    return hash;
}

// A word that the loader fills with the address of a function.
struct Import {
    enum class Use {
        call,    // only the PLT jumps through it, so the program never sees its value
        address, // in the GOT, for code that takes the address or was built with -fno-plt
        data,    // a variable that starts out as a pointer to the function
    };

    const char* name;
    void** slot;
    Use use;
    const Elf64_Sym* symbol;
    std::size_t index; // among its kind of relocations
};

// What a reference asks for.
struct Reference {
    const char* name;
    std::uint32_t hash;
    const char* version; // null if it names none
};

class Object {
public:
    Object() = default;
    explicit Object(const dl_phdr_info& info);

    // Only where it lies, which needs none of its tables read.
    static Object outline(const dl_phdr_info& info) {
        Object object;
        object.path_ = info.dlpi_name;
        object.base_ = info.dlpi_addr;
        object.segments_ = {info.dlpi_phdr, info.dlpi_phnum};
        return object;
    }

    [[nodiscard]] const char* path() const { return path_; } // empty for the program
    [[nodiscard]] Word base() const { return base_; }
    [[nodiscard]] std::span<const Elf64_Phdr> segments() const { return segments_; }

    explicit operator bool() const { return !segments_.empty(); }
    bool operator==(const Object& other) const {
        return segments_.data() == other.segments_.data();
    }

    // Whether the address is in one of its segments that has these permissions.
    [[nodiscard]] bool holds(const void* address, Elf64_Word permissions = 0) const;

    // The symbol that glibc's loader would take from here for the reference; null if none.
    [[nodiscard]] const Elf64_Sym* symbol_for(const Reference& reference) const;

    // Null for a function that is chosen at run time, which only the loader may do.
    [[nodiscard]] void* address_of(const Elf64_Sym* symbol) const;

    // In the default version; null if there is none.
    [[nodiscard]] void* definition(const char* name) const;

    // The same, also for those of libc's functions that are chosen at run time.
    [[nodiscard]] void* chosen_definition(const char* name) const;

    [[nodiscard]] Reference reference_of(const Import& import) const;

    // Whether the slot still waits for the first call to have the loader bind it.
    [[nodiscard]] bool is_unbound(const Import& import) const;

    // The loader keeps what it needs for that in the second and third word.
    [[nodiscard]] void** got() const { return got_; }

    [[nodiscard]] bool is_built_without_plt() const;
    [[nodiscard]] bool names_auditor() const { return names_auditor_; }

    // Those of the PLT, and the rest. Only the rest has addresses, but it may have calls too.
    void for_each_call(auto visit) const { for_each_in(plt_relocations_, visit); }
    void for_each_other(auto visit) const { for_each_in(other_relocations_, visit); }

    void for_each_import(auto visit) const {
        for_each_call(visit);
        for_each_other(visit);
    }

private:
    void for_each_in(std::span<const Elf64_Rela> relocations, auto visit) const {
        for (const Elf64_Rela& relocation : relocations) {
            if (Import import; describe(relocation, import)) {
                import.index = &relocation - relocations.data();
                visit(import);
            }
        }
    }

    bool describe(const Elf64_Rela& relocation, Import& import) const;
    void for_each_symbol(const char* name, std::uint32_t hash, auto visit) const;
    [[nodiscard]] const Elf64_Sym* default_symbol(const char* name) const;
    [[nodiscard]] Elf64_Half version_of(const Elf64_Sym* symbol) const;
    [[nodiscard]] const char* version_name(Elf64_Half version) const;

    const char* path_ = nullptr;
    Word base_ = 0;
    std::span<const Elf64_Phdr> segments_;
    const Elf64_Sym* symbols_ = nullptr;
    const char* names_ = nullptr;
    const std::uint32_t* gnu_hash_ = nullptr;
    const std::uint32_t* old_hash_ = nullptr;
    const Elf64_Half* versions_ = nullptr;
    const Elf64_Verdef* defined_versions_ = nullptr;
    const Elf64_Verneed* needed_versions_ = nullptr;
    std::span<const Elf64_Rela> plt_relocations_;
    std::span<const Elf64_Rela> other_relocations_;
    void** got_ = nullptr;
    bool names_auditor_ = false;
};

// Calls `visit` with each object, in the order of loading, until it returns true. glibc holds a
// lock meanwhile, so none comes or goes. Those that dlmopen has put elsewhere are left out.
template <typename Visit>
bool any_loaded(Visit visit) {
    const auto each = [](dl_phdr_info* info, std::size_t, void* data) {
        return (*static_cast<Visit*>(data))(*info) ? 1 : 0;
    };
    return ::dl_iterate_phdr(each, static_cast<void*>(&visit)) != 0;
}

bool any_object(auto visit) {
    return any_loaded([&](const dl_phdr_info& info) { return visit(Object(info)); });
}

// False if there is none.
Object first_object(auto test) {
    Object found;
    any_object([&](const Object& object) { return test(object) && (found = object); });
    return found;
}

inline Object object_at(const void* address) {
    Object found;
    any_loaded([&](const dl_phdr_info& info) {
        return Object::outline(info).holds(address) && (found = Object(info));
    });
    return found;
}

} // namespace fathom::preload
