// Paths and environment variables where snprintf and getenv will not do: in a signal handler, after
// vfork, and in a shell that brings a getenv of its own.
#pragma once

#include <array>
#include <charconv>
#include <climits>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace fathom::preload {

// Joins texts and numbers, and cuts off what does not fit.
template <std::size_t capacity>
class FixedText {
public:
    constexpr FixedText() = default;
    explicit FixedText(const auto&... parts) { assign(parts...); }

    void assign(const auto&... parts) {
        size_ = 0;
        (append(parts), ...);
    }

    [[nodiscard]] const char* c_str() const { return letters_.data(); }
    [[nodiscard]] std::string_view view() const { return {letters_.data(), size_}; }

private:
    void append(std::string_view text) {
        const std::size_t room = capacity - 1 - size_;
        const std::size_t length = text.size() < room ? text.size() : room;
        std::memcpy(&letters_[size_], text.data(), length);
        size_ += length;
        letters_[size_] = '\0';
    }

    void append(std::uint32_t number) {
        std::array<char, 10> digits{};
        append(std::string_view(digits.data(),
                                std::to_chars(digits.begin(), digits.end(), number).ptr));
    }

    std::size_t size_ = 0;
    std::array<char, capacity> letters_{};
};

using PathText = FixedText<PATH_MAX>;

// Null if the environment lacks it.
inline const char* value_in(char* const* environment, std::string_view variable) {
    for (; environment != nullptr && *environment != nullptr; ++environment) {
        const char* setting = *environment;
        if (*setting == variable.front() &&
            std::strncmp(setting, variable.data(), variable.size()) == 0 &&
            setting[variable.size()] == '=') {
            return setting + variable.size() + 1;
        }
    }
    return nullptr;
}

inline std::string_view file_name_of(const char* path) {
    const char* slash = std::strrchr(path, '/');
    return slash != nullptr ? slash + 1 : path;
}

} // namespace fathom::preload
