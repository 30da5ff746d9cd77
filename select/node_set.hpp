// A set of nodes, one bit for each.
#pragma once

#include "select/resources.hpp"

#include <bit>
#include <functional>

namespace fathom::select {

// Two sets in one operation must have room for the same number of nodes.
class NodeSet {
public:
    NodeSet() = default;
    explicit NodeSet(std::size_t room, std::span<const NodeIndex> members = {})
        : words_((room + width - 1) / width) {
        for (const NodeIndex node : members) {
            set(node, true);
        }
    }

    [[nodiscard]] bool contains(NodeIndex node) const {
        return (words_[node / width] >> (node % width) & 1U) != 0;
    }

    [[nodiscard]] bool empty() const {
        return std::ranges::all_of(words_, [](Word word) { return word == 0; });
    }

    void set(NodeIndex node, bool is_member) {
        const Word bit = Word{1} << (node % width);
        words_[node / width] = is_member ? words_[node / width] | bit : words_[node / width] & ~bit;
    }

    void keep(const NodeSet& other) {
        std::ranges::transform(words_, other.words_, words_.begin(), std::bit_and());
    }

    void remove(const NodeSet& other) {
        std::ranges::transform(words_, other.words_, words_.begin(),
                               [](Word own, Word others) { return own & ~others; });
    }

    // Calls visit(node) for the nodes of both sets, ascending, until it returns true.
    template <typename Visit>
    bool any_shared(const NodeSet& other, Visit visit) const {
        for (std::size_t index = 0; index < words_.size(); ++index) {
            for (Word word = words_[index] & other.words_[index]; word != 0; word &= word - 1) {
                if (visit(static_cast<NodeIndex>(index * width + std::countr_zero(word)))) {
                    return true;
                }
            }
        }
        return false;
    }

    template <typename Visit>
    void for_each(Visit visit) const {
        any_shared(*this, [&](NodeIndex node) {
            visit(node);
            return false;
        });
    }

private:
    using Word = std::uint64_t;
    static constexpr std::size_t width = 64;

    std::vector<Word> words_;
};

} // namespace fathom::select
