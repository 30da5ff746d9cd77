// Keeps a queue in order as jobs arrive and priorities drift.
#pragma once

#include <algorithm>
#include <vector>

namespace fathom::select {

// The first `sorted` items are known to be in order. Most of the others usually are too.
template <typename Item, typename Before>
void merge_tail(std::vector<Item>& items, std::size_t sorted, Before before) {
    const auto known = items.begin() + static_cast<std::ptrdiff_t>(sorted > 0 ? sorted - 1 : 0);
    const auto tail = std::is_sorted_until(known, items.end(), before);
    if (tail != items.end()) {
        std::stable_sort(tail, items.end(), before);
        std::inplace_merge(std::upper_bound(items.begin(), tail, *tail, before), tail, items.end(),
                           before);
    }
}

} // namespace fathom::select
