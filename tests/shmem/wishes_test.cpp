// The values of the three options, alone and together.
#include "spank/shmem/wishes.hpp"
#include "tests/support/catch.hpp"

#include <random>

namespace fathom::shmem {
namespace {

OptionValue by_user(const char* text) {
    return {text, true};
}

TEST_CASE("the options take their values as users type them") {
    CHECK(parse_contexts("AUTO")->is_automatic);
    CHECK(parse_contexts("on")->is_automatic);
    CHECK(parse_contexts("1")->number == 1);
    CHECK_FALSE(static_cast<bool>(parse_contexts("Off").value()));
    CHECK_FALSE(static_cast<bool>(parse_contexts("0").value()));
    CHECK(parse_direct(" All") == Direct::all);
    CHECK(parse_heap("1.5G")->number == 1536 * megabyte);
    CHECK(parse_heap("512")->number == 512 * megabyte);
    CHECK(parse_heap("2gib")->number == 2048 * megabyte);
}

TEST_CASE("a bad value is refused with what would do") {
    for (const char* text : {"", "-1", "257", "2.5", "many", "99999999999999999999"}) {
        CHECK_THAT(parse_contexts(text).error().message, test::contains("up to 256"));
    }
    for (const char* text : {"", "0", "1", "64k", "65T", "1073741824", "-1G", "1e99G", "big"}) {
        CHECK_THAT(parse_heap(text).error().message, test::contains("from 4M to 64T"));
    }
    CHECK_THAT(parse_direct("static").error().message, test::contains("heap, all or off"));
}

TEST_CASE("contexts bring direct access to the heap, unless told otherwise") {
    CHECK_FALSE(wishes_from({}, {}, {})->any());
    CHECK(wishes_from(by_user("auto"), {}, {})->direct == Direct::heap);
    CHECK(wishes_from(by_user("auto"), by_user("off"), {})->direct == Direct::off);
    CHECK(wishes_from({}, by_user("all"), {})->direct == Direct::all);
    CHECK(wishes_from({}, {}, by_user("1G"))->direct == Direct::off);
}

TEST_CASE("switching contexts off also drops the site's other defaults, but not the user's") {
    CHECK_FALSE(wishes_from(by_user("off"), {"all"}, {"auto"})->any());
    CHECK(wishes_from(by_user("off"), by_user("heap"), {})->direct == Direct::heap);
}

TEST_CASE("no mangled value gets past the limits") {
    std::seed_seq seed{5};
    std::mt19937 random(seed);
    const std::string_view letters = "0123456789.eE+-kMGTiB auto\xff";
    for (int round = 0; round < 20000; ++round) {
        std::string text;
        for (auto length = random() % 8; length > 0; --length) {
            text += letters[random() % letters.size()];
        }
        if (parse_contexts(text).value_or(Amount()).number > largest_pool ||
            parse_heap(text).value_or(Amount()).number > largest_heap) {
            FAIL(text);
        }
    }
    SUCCEED();
}

} // namespace
} // namespace fathom::shmem
