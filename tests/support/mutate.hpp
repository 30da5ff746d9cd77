// Damages a valid input at random, for tests that a parser survives whatever it is given.
#pragma once

#include <array>
#include <random>
#include <string>
#include <string_view>

namespace fathom::test {

// The same numbers in every run, so that a failure repeats.
inline std::mt19937_64 seeded(std::uint64_t seed) {
    return std::mt19937_64(seed);
}

inline std::string mutated(std::string bytes, std::mt19937_64& random) {
    constexpr std::array<std::string_view, 16> awkward{
        "-1",  "0",   "4294967295", "9223372036854775807", "1e308", "nan", "\n", "\"",
        "[0-", ",,,", "|",          "99999999999",         "\xff",  "=",   ":",  "999P"};
    for (auto changes = 1 + random() % 4; changes > 0 && !bytes.empty(); --changes) {
        const std::size_t place = random() % bytes.size();
        const std::size_t length = random() % 12;
        switch (random() % 4) {
        case 0:
            bytes[place] = static_cast<char>(random());
            break;
        case 1:
            bytes.erase(place, length);
            break;
        case 2:
            bytes.insert(place, bytes.substr(random() % bytes.size(), 4 * length));
            break;
        default:
            bytes.replace(place, length / 4, awkward[random() % awkward.size()]);
        }
    }
    return bytes;
}

} // namespace fathom::test
