// The functions of calls.txt, as a table. Every import of every program is looked up in it.
#include "spank/variance/probe/calls.hpp"

#include "spank/preload/object.hpp"

#include <array>
#include <cstring>
#include <iterator>

namespace fathom::variance {
namespace {

constexpr Call calls[] = {
#include "calls.inc"
};

// An open hash table. With part of the hash in each place, a miss touches no name.
struct Place {
    std::uint16_t check;
    std::uint16_t number; // in `calls`, counted from 1
};

constexpr auto places = [] {
    std::array<Place, 2048> table{};
    static_assert(2 * std::size(calls) < table.size());
    for (std::uint16_t number = 0; const Call& call : calls) {
        const std::uint32_t hash = preload::hash_of(call.name);
        std::size_t index = hash % table.size();
        while (table[index].number != 0) {
            index = (index + 1) % table.size();
        }
        table[index] = {static_cast<std::uint16_t>(hash >> 11), ++number};
    }
    return table;
}();

} // namespace

const Call* call_named(const char* name) {
    const std::uint32_t hash = preload::hash_of(name);
    for (std::size_t index = hash % places.size(); places[index].number != 0;
         index = (index + 1) % places.size()) {
        const Call& call = calls[places[index].number - 1];
        if (places[index].check == static_cast<std::uint16_t>(hash >> 11) &&
            std::strcmp(call.name, name) == 0) {
            return &call;
        }
    }
    return nullptr;
}

} // namespace fathom::variance
