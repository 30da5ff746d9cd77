// The values of --shmem-contexts, --shmem-direct and --shmem-heap.
#pragma once

#include "common/error.hpp"
#include "spank/shmem/request.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace fathom::shmem {

inline constexpr std::uint64_t smallest_heap = 4 * megabyte;
inline constexpr std::uint64_t largest_heap = std::uint64_t{1} << 46;

// A number, or one that Fathom is to derive from the step.
struct Amount {
    bool is_automatic = false;
    std::uint64_t number = 0;

    explicit operator bool() const { return is_automatic || number > 0; }
    bool operator==(const Amount&) const = default;
};

Result<Amount> parse_contexts(std::string_view text);
Result<Direct> parse_direct(std::string_view text);
// In bytes. A bare number counts megabytes, as for --mem.
Result<Amount> parse_heap(std::string_view text);

struct Wishes {
    Amount contexts;
    Direct direct = Direct::off;
    Amount heap;
    bool heap_is_implied = false; // by --shmem-contexts, and asked for by nobody

    [[nodiscard]] bool any() const { return contexts || direct != Direct::off || heap; }
};

struct OptionValue {
    std::optional<std::string> text;
    bool is_users = false; // and not the site's default
};

// What the three options ask for together.
Result<Wishes> wishes_from(const OptionValue& contexts, const OptionValue& direct,
                           const OptionValue& heap);

} // namespace fathom::shmem
