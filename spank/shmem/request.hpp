// What the SPANK plugin asks of the preload, through the task's environment.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace fathom::shmem {

inline constexpr const char* preload_name = "libfathom_shmem.so";

// The size of the pool; 0 for none.
inline constexpr const char* contexts_variable = "FATHOM_SHMEM_CONTEXTS";
// One of direct_names.
inline constexpr const char* direct_variable = "FATHOM_SHMEM_DIRECT";
// The heap size that Fathom chose, by which the preload tells it from one that the user set later.
// Without the standard variable, it is an offer that the preload takes where that is safe.
inline constexpr const char* heap_variable = "FATHOM_SHMEM_HEAP";

// OpenSHMEM's own variable for the heap size, then the older ones that libraries still read.
inline constexpr const char* standard_heap_variable = "SHMEM_SYMMETRIC_SIZE";
inline constexpr std::array older_heap_variables{"SMA_SYMMETRIC_SIZE", "SHMEM_SYMMETRIC_HEAP_SIZE",
                                                 "XT_SYMMETRIC_HEAP_SIZE"};

inline constexpr std::uint32_t largest_pool = 256;
inline constexpr std::uint64_t megabyte = std::uint64_t{1} << 20;

// Which memory of the node's other PEs is reached by load and store.
enum class Direct : std::uint32_t { off, heap, all };
inline constexpr std::array<std::string_view, 3> direct_names{"off", "heap", "all"};

constexpr std::string_view name_of(Direct direct) {
    return direct_names[static_cast<std::size_t>(direct)];
}

constexpr std::optional<Direct> direct_named(std::string_view name) {
    for (const Direct direct : {Direct::off, Direct::heap, Direct::all}) {
        if (name == name_of(direct)) {
            return direct;
        }
    }
    return std::nullopt;
}

} // namespace fathom::shmem
