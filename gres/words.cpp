// The one text form of everything about boards.
#include "gres/words.hpp"

#include <fcntl.h>

#include <algorithm>

namespace fathom::vfpga {
namespace {

constexpr int document_version = 1;
constexpr std::size_t largest_document = std::size_t{1} << 20;

std::string escaped(std::string_view value) {
    std::string text;
    for (const char letter : value) {
        if (letter <= ' ' || letter > '~' ||
            std::string_view("%,;#\"").find(letter) != std::string_view::npos) {
            text += fmt::format("%{:02x}", static_cast<unsigned char>(letter));
        } else {
            text += letter;
        }
    }
    return text;
}

std::string unescaped(std::string_view text) {
    std::string value;
    while (!text.empty()) {
        unsigned char code = 0;
        const bool is_code =
            text.size() >= 3 && text.front() == '%' &&
            std::from_chars(text.data() + 1, text.data() + 3, code, 16).ptr == text.data() + 3;
        value += is_code ? static_cast<char>(code) : text.front();
        text.remove_prefix(is_code ? 3 : 1);
    }
    return value;
}

} // namespace

Words::Words(std::string_view line) {
    for (const auto word : split(line, ",")) {
        const auto [key, value] = split_once(trim(word), ':');
        words_.emplace_back(lowercase(key), unescaped(value));
    }
}

Words& Words::add(std::string_view key, std::string_view value) {
    if (!value.empty()) {
        words_.emplace_back(key, value);
    }
    return *this;
}

std::string Words::text(std::string_view key) const {
    const auto found = std::ranges::find(words_, key, &Word::first);
    return found == words_.end() ? "" : found->second;
}

std::string Words::line() const {
    std::string text;
    for (const auto& [key, value] : words_) {
        text += fmt::format("{}{}:{}", text.empty() ? "" : ",", key, escaped(value));
    }
    return text;
}

std::string to_document(std::span<const Words> lines) {
    std::string text = fmt::format("version:{};", document_version);
    for (const Words& words : lines) {
        text += words.line() + ';';
    }
    return text;
}

Result<std::vector<Words>> parse_document(std::string_view text) {
    const auto [first, rest] = split_once(text, ';');
    if (text.size() > largest_document || Words(first).number<int>("version") != document_version) {
        return fail("it is not in version {} of the format", document_version);
    }
    std::vector<Words> lines;
    for (const auto line : split(rest.substr(0, rest.rfind(';') + 1), ";")) {
        lines.emplace_back(line);
    }
    return lines;
}

Result<std::vector<Words>> read_document(const Descriptor& file, const Path& name) {
    return read_all(file, largest_document, name).and_then([&](const std::string& text) {
        return parse_document(text).map_error([&](const Error& error) {
            return Error{fmt::format("cannot read {}: {}", name.native(), error.message)};
        });
    });
}

Result<std::vector<Words>> read_document(const Path& path) {
    return open_file(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK).and_then([&](const auto& file) {
        return read_document(file, path);
    });
}

} // namespace fathom::vfpga
