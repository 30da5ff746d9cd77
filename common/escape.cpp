#include "common/escape.hpp"

#include "common/text.hpp"

namespace fathom {

std::string escape_html(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        if (std::string_view("&<>\"'").find(letter) == std::string_view::npos) {
            escaped += letter;
        } else {
            escaped += "&#" + std::to_string(letter) + ";";
        }
    }
    return escaped;
}

std::string escape_csv(std::string_view text) {
    const bool formula = trim(text).find_first_of("=+-@") == 0 && !parse_number<double>(text);
    std::string cell = formula ? "'" : "";
    for (const char letter : text) {
        cell.append(letter == '"' ? 2 : 1, letter);
    }
    // Where a semicolon or tab separates cells, it would start a new one.
    return text.find_first_of(",;\"\t\r\n") == std::string_view::npos ? cell : '"' + cell + '"';
}

std::string escape_terminal(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        const auto byte = static_cast<unsigned char>(letter);
        // Terminals also obey U+0080 to U+009F, which UTF-8 spells C2 80 to C2 9F.
        if (byte >= 0x80 && byte <= 0x9f && escaped.ends_with('\xc2')) {
            escaped.back() = '?';
        } else {
            escaped += byte < ' ' || byte == 0x7f ? '?' : letter;
        }
    }
    return escaped;
}

} // namespace fathom
