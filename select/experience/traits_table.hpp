// A table of values by traits. It is emptied and refilled at most passes, so it reuses its memory
// and keeps entries in the order of filling, where std::unordered_map would chase pointers.
#pragma once

#include "select/experience/history.hpp"

#include <bit>
#include <deque>

namespace fathom::select {

template <typename Value>
class TraitsTable {
public:
    void clear() {
        // Sized for the last filling, so that a flood that has passed costs nothing.
        slots_.assign(std::bit_ceil(4 * used_ + 4), 0);
        entries_.resize(used_);
        used_ = 0;
    }

    // Adds a default value if there is none. The reference holds until clear().
    Value& operator[](const Traits& traits) {
        if (2 * used_ >= slots_.size()) {
            grow();
        }
        std::uint32_t& slot = slot_for(traits);
        if (slot == 0) {
            (used_ < entries_.size() ? entries_[used_] : entries_.emplace_back()) = {traits};
            slot = ++used_;
        }
        return entries_[slot - 1].value;
    }

private:
    struct Entry {
        Traits traits;
        Value value{};
    };

    std::uint32_t& slot_for(const Traits& traits) {
        constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
        const std::uint64_t mixed =
            ((traits.owner * odd + traits.limit.count()) * odd + traits.size) * odd + traits.kind;
        std::size_t place = (mixed * odd >> 32U) & (slots_.size() - 1);
        while (slots_[place] != 0 && entries_[slots_[place] - 1].traits != traits) {
            place = (place + 1) & (slots_.size() - 1);
        }
        return slots_[place];
    }

    void grow() {
        slots_.assign(std::bit_ceil(4 * used_ + 4), 0);
        for (std::uint32_t index = 0; index < used_; ++index) {
            slot_for(entries_[index].traits) = index + 1;
        }
    }

    std::vector<std::uint32_t> slots_; // 0, or an entry's position plus 1
    std::deque<Entry> entries_;
    std::uint32_t used_ = 0;
};

} // namespace fathom::select
