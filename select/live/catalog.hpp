// Gives names numbers that never change, so that views taken at different times agree.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace fathom::live {

class Catalog {
public:
    // The number of the name that these pieces spell.
    template <typename... Pieces>
    std::uint32_t number_of(const Pieces&... pieces) {
        spelled_.clear();
        (spelled_.append(pieces), ...);
        const auto [entry, is_new] = numbers_.try_emplace(spelled_, names_.size());
        if (is_new) {
            names_.push_back(spelled_);
        }
        return entry->second;
    }

    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

private:
    std::unordered_map<std::string, std::uint32_t> numbers_;
    std::vector<std::string> names_;
    std::string spelled_;
};

} // namespace fathom::live
