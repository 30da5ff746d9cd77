// Keeps users' text as text in each kind of output.
#include "common/escape.hpp"

#include "common/text.hpp"

#include <fmt/core.h>

#include <clocale>
#include <cwchar>
#include <cwctype>

namespace fathom {
namespace {

bool reorders_text(wchar_t character) {
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

// The bytes of the first character, or 0 if it is not safe to print.
std::size_t printable_length(std::string_view text) {
    if (static_cast<unsigned char>(text.front()) < 0x80) {
        return text.front() >= ' ' && text.front() <= '~' ? 1 : 0;
    }
    static const auto utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    auto* const previous = ::uselocale(utf8);
    wchar_t character = 0;
    std::mbstate_t state{};
    const std::size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
    const bool safe =
        length <= text.size() && std::iswprint(character) && !reorders_text(character);
    ::uselocale(previous);
    return safe ? length : 0;
}

// `kept` are the control characters that the output can carry.
std::string printable(std::string_view text, std::string_view reserved, std::string_view kept) {
    std::string safe;
    while (!text.empty()) {
        const char first = text.front();
        const std::size_t length =
            reserved.find(first) == std::string_view::npos ? printable_length(text) : 0;
        if (length > 0) {
            safe += text.substr(0, length);
        } else if (kept.find(first) != std::string_view::npos) {
            safe += first;
        } else if (first == '\n' || first == '\t') {
            safe += first == '\n' ? "\\n" : "\\t";
        } else {
            safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(first));
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return safe;
}

} // namespace

std::string escape_terminal(std::string_view text, std::string_view reserved) {
    return printable(text, reserved, {});
}

std::string escape_html(std::string_view text) {
    std::string safe;
    for (const char character : escape_terminal(text)) {
        if (std::string_view("&<>\"'").find(character) == std::string_view::npos) {
            safe += character;
        } else {
            safe += fmt::format("&#{};", int{character});
        }
    }
    return safe;
}

std::string escape_csv(std::string_view text) {
    const bool is_formula = trim(text).find_first_of("=+-@") == 0;
    std::string cell = (is_formula ? "'" : "") + printable(text, {}, "\n");
    // Semicolons too, at which spreadsheets split in much of the world.
    if (cell.find_first_of(",;\"\n") == std::string::npos) {
        return cell;
    }
    std::string quoted = "\"";
    for (const char character : cell) {
        quoted.append(character == '"' ? 2 : 1, character);
    }
    return quoted + '"';
}

} // namespace fathom
