// The values of --shmem-contexts, --shmem-direct and --shmem-heap.
#include "spank/shmem/wishes.hpp"

#include "common/text.hpp"

namespace fathom::shmem {
namespace {

constexpr Amount automatic{.is_automatic = true};

std::optional<Amount> amount_in_words(std::string_view text) {
    if (equal_ignoring_case(text, "auto")) {
        return automatic;
    }
    if (const auto on = parse_switch(text)) {
        return *on ? automatic : Amount();
    }
    return std::nullopt;
}

} // namespace

Result<Amount> parse_contexts(std::string_view text) {
    text = trim(text);
    if (const auto count = parse_number<std::uint64_t>(text); count && *count <= largest_pool) {
        return Amount{.number = *count};
    }
    if (const auto amount = amount_in_words(text)) {
        return *amount;
    }
    return fail("expected auto, off or a number of contexts up to {}", largest_pool);
}

Result<Direct> parse_direct(std::string_view text) {
    if (const auto direct = direct_named(lowercase(trim(text)))) {
        return *direct;
    }
    return fail("expected heap, all or off");
}

Result<Amount> parse_heap(std::string_view text) {
    text = trim(text);
    const auto bytes = parse_size(text, megabyte);
    if (bytes && *bytes >= smallest_heap && *bytes <= largest_heap) {
        return Amount{.number = *bytes};
    }
    if (const auto amount = bytes ? std::nullopt : amount_in_words(text)) {
        return *amount;
    }
    return fail("expected auto, off or a size from 4M to 64T, such as 512M or 1.5G");
}

Result<Wishes> wishes_from(const OptionValue& contexts, const OptionValue& direct,
                           const OptionValue& heap) {
    const auto pool = parse_contexts(contexts.text.value_or("off"));
    if (!pool) {
        return failure_of(pool);
    }
    // A user who switches contexts off wants none of what the site would have added to them.
    const auto text_of = [&](const OptionValue& option, const char* with_contexts) {
        const bool declined = contexts.is_users && !*pool && !option.is_users;
        return option.text && !declined ? *option.text : *pool ? with_contexts : "off";
    };
    const auto reach = parse_direct(text_of(direct, "heap"));
    if (!reach) {
        return failure_of(reach);
    }
    return parse_heap(text_of(heap, "auto")).map([&](Amount size) {
        return Wishes{*pool, *reach, size, !heap.text};
    });
}

} // namespace fathom::shmem
