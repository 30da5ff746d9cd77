// A loaded program or library, read through its dynamic section.
#include "spank/preload/object.hpp"

#include <algorithm>
#include <cstring>

namespace fathom::preload {
namespace {

constexpr Elf64_Half hidden_version = 0x8000;
constexpr Elf64_Half first_version = VER_NDX_GLOBAL + 1;

// The tables of versions are chains in which each entry has the distance to the next.
template <typename Entry>
const Entry* past(const void* entry, Elf64_Word distance) {
    return distance != 0
               ? reinterpret_cast<const Entry*>(static_cast<const char*>(entry) + distance)
               : nullptr;
}

bool may_be_function(const Elf64_Sym& symbol) {
    const unsigned type = ELF64_ST_TYPE(symbol.st_info);
    return type == STT_FUNC || type == STT_NOTYPE || type == STT_GNU_IFUNC;
}

} // namespace

Object::Object(const dl_phdr_info& info)
    : path_(info.dlpi_name), base_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {
    const auto dynamic = std::ranges::find(segments_, Elf64_Word{PT_DYNAMIC}, &Elf64_Phdr::p_type);
    if (dynamic == segments_.end()) {
        return;
    }
    const Elf64_Rela* plt = nullptr;
    const Elf64_Rela* others = nullptr;
    std::size_t plt_count = 0;
    std::size_t other_count = 0;
    std::size_t relative_count = 0;
    for (const auto* entry = reinterpret_cast<const Elf64_Dyn*>(base_ + dynamic->p_vaddr);
         entry->d_tag != DT_NULL; ++entry) {
        const Word value = entry->d_un.d_val;
        // glibc turns some of these offsets into addresses; musl none.
        const auto locate = [&]<typename Item>(Item*& table) {
            table = reinterpret_cast<Item*>(value - base_ < value ? value : value + base_);
        };
        switch (entry->d_tag) {
        case DT_SYMTAB:
            locate(symbols_);
            break;
        case DT_STRTAB:
            locate(names_);
            break;
        case DT_GNU_HASH:
            locate(gnu_hash_);
            break;
        case DT_HASH:
            locate(old_hash_);
            break;
        case DT_VERSYM:
            locate(versions_);
            break;
        case DT_VERDEF:
            locate(defined_versions_);
            break;
        case DT_VERNEED:
            locate(needed_versions_);
            break;
        case DT_PLTGOT:
            locate(got_);
            break;
        case DT_JMPREL:
            locate(plt);
            break;
        case DT_RELA:
            locate(others);
            break;
        case DT_PLTRELSZ:
            plt_count = value / sizeof(Elf64_Rela);
            break;
        case DT_RELASZ:
            other_count = value / sizeof(Elf64_Rela);
            break;
        case DT_RELACOUNT:
            relative_count = value;
            break;
        case DT_AUDIT:
        case DT_DEPAUDIT:
            names_auditor_ = true;
            break;
        default:
            break;
        }
    }
    // Some linkers count the PLT's relocations with the others.
    if (plt != nullptr && others + other_count == plt + plt_count) {
        other_count -= std::min(plt_count, other_count);
    }
    plt_relocations_ = {plt, plt_count};
    other_relocations_ =
        std::span(others, other_count).subspan(std::min(relative_count, other_count));
}

bool Object::holds(const void* address, Elf64_Word permissions) const {
    const Word offset = reinterpret_cast<Word>(address) - base_;
    return std::ranges::any_of(segments_, [&](const Elf64_Phdr& segment) {
        return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz &&
               (segment.p_flags & permissions) == permissions;
    });
}

// Those that define the name, in the order in which the loader tries them.
void Object::for_each_symbol(const char* name, std::uint32_t hash, auto visit) const {
    const auto consider = [&](const Elf64_Sym& symbol) {
        if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) != STB_LOCAL &&
            std::strcmp(names_ + symbol.st_name, name) == 0) {
            visit(&symbol);
        }
    };
    if (gnu_hash_ != nullptr && gnu_hash_[0] != 0) {
        const std::uint32_t* buckets = gnu_hash_ + 4 + 2 * gnu_hash_[2]; // past the Bloom filter
        const std::uint32_t* hashes = buckets + gnu_hash_[0] - gnu_hash_[1];
        for (std::uint32_t index = buckets[hash % gnu_hash_[0]]; index != 0;
             index = (hashes[index] & 1) == 0 ? index + 1 : 0) {
            if ((hashes[index] | 1) == (hash | 1)) {
                consider(symbols_[index]);
            }
        }
    } else if (old_hash_ != nullptr && old_hash_[0] != 0) {
        std::uint32_t old = 0;
        for (const char* letter = name; *letter != '\0'; ++letter) {
            old = (old << 4) + static_cast<unsigned char>(*letter);
            old = (old ^ (old >> 24 & 0xf0)) & 0x0fffffff;
        }
        const std::uint32_t* chains = old_hash_ + 2 + old_hash_[0];
        for (auto index = old_hash_[2 + old % old_hash_[0]]; index != 0; index = chains[index]) {
            consider(symbols_[index]);
        }
    }
}

Elf64_Half Object::version_of(const Elf64_Sym* symbol) const {
    return versions_ != nullptr ? versions_[symbol - symbols_] : VER_NDX_GLOBAL;
}

const char* Object::version_name(Elf64_Half version) const {
    version &= ~hidden_version;
    if (version < first_version) {
        return nullptr;
    }
    for (const auto* defined = defined_versions_; defined != nullptr;
         defined = past<Elf64_Verdef>(defined, defined->vd_next)) {
        if (defined->vd_ndx == version) {
            return names_ + past<Elf64_Verdaux>(defined, defined->vd_aux)->vda_name;
        }
    }
    for (const auto* file = needed_versions_; file != nullptr;
         file = past<Elf64_Verneed>(file, file->vn_next)) {
        for (const auto* needed = past<Elf64_Vernaux>(file, file->vn_aux); needed != nullptr;
             needed = past<Elf64_Vernaux>(needed, needed->vna_next)) {
            if ((needed->vna_other & ~hidden_version) == version) {
                return names_ + needed->vna_name;
            }
        }
    }
    return nullptr;
}

// A reference with a version takes that one, or a symbol with none. One without takes the oldest
// version, even if that is hidden, and failing that the default.
const Elf64_Sym* Object::symbol_for(const Reference& reference) const {
    const Elf64_Sym* match = nullptr;
    const Elf64_Sym* fallback = nullptr;
    for_each_symbol(reference.name, reference.hash, [&](const Elf64_Sym* symbol) {
        const Elf64_Half version = version_of(symbol);
        const bool is_hidden = (version & hidden_version) != 0;
        bool matches = (version & ~hidden_version) <= first_version;
        if (reference.version != nullptr) {
            const char* name = version_name(version);
            matches = name != nullptr ? std::strcmp(name, reference.version) == 0 : !is_hidden;
        } else if (!is_hidden) {
            fallback = symbol;
        }
        match = match == nullptr && matches ? symbol : match;
    });
    return match != nullptr ? match : fallback;
}

void* Object::address_of(const Elf64_Sym* symbol) const {
    const bool is_plain = symbol != nullptr && ELF64_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC &&
                          symbol->st_shndx != SHN_ABS;
    return is_plain ? reinterpret_cast<void*>(base_ + symbol->st_value) : nullptr;
}

const Elf64_Sym* Object::default_symbol(const char* name) const {
    const Elf64_Sym* found = nullptr;
    for_each_symbol(name, hash_of(name), [&](const Elf64_Sym* symbol) {
        found = (version_of(symbol) & hidden_version) == 0 ? symbol : found;
    });
    return found;
}

void* Object::definition(const char* name) const {
    return address_of(default_symbol(name));
}

void* Object::chosen_definition(const char* name) const {
    const Elf64_Sym* symbol = default_symbol(name);
    if (symbol == nullptr || ELF64_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC) {
        return address_of(symbol);
    }
    // On aarch64 the chooser is told what the processor can do. With nothing, it picks plain code.
    return reinterpret_cast<void*>(call(reinterpret_cast<void*>(base_ + symbol->st_value), 0L, 0L));
}

Reference Object::reference_of(const Import& import) const {
    return {import.name, hash_of(import.name), version_name(version_of(import.symbol))};
}

// Until then the slot leads back into the object's own PLT.
bool Object::is_unbound(const Import& import) const {
    return import.use == Import::Use::call && got_ != nullptr && got_[2] != nullptr &&
           holds(*import.slot) &&
           (import.symbol->st_shndx == SHN_UNDEF || *import.slot != address_of(import.symbol));
}

// Such an object still has a few slots for calls, from the static libraries that went into it.
bool Object::is_built_without_plt() const {
    std::size_t calls = 0;
    std::size_t addresses = 0;
    for_each_import([&](const Import& import) {
        calls += import.use == Import::Use::call ? 1 : 0;
        addresses += import.use == Import::Use::address && import.symbol->st_shndx == SHN_UNDEF &&
                     ELF64_ST_BIND(import.symbol->st_info) != STB_WEAK;
    });
    return calls == 0 || addresses > 4 * calls + 4;
}

bool Object::describe(const Elf64_Rela& relocation, Import& import) const {
    switch (ELF64_R_TYPE(relocation.r_info)) {
    case call_relocation:
        import.use = Import::Use::call;
        break;
    case address_relocation:
        import.use = Import::Use::address;
        break;
    case data_relocation:
        import.use = Import::Use::data;
        break;
    default:
        return false;
    }
    import.symbol = &symbols_[ELF64_R_SYM(relocation.r_info)];
    import.name = names_ + import.symbol->st_name;
    import.slot = reinterpret_cast<void**>(base_ + relocation.r_offset);
    return may_be_function(*import.symbol) && relocation.r_addend == 0;
}

} // namespace fathom::preload
