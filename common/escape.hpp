// Keeps users' text as text in each kind of output.
#pragma once

#include <string>
#include <string_view>

namespace fathom {

// One line of valid UTF-8. Control characters, stray bytes, marks that reorder text, and any
// character of `reserved` become \n, \t or \xNN.
std::string escape_terminal(std::string_view text, std::string_view reserved = {});

// For the content of an element, or an attribute in quotes.
std::string escape_html(std::string_view text);

// One cell of text, which no spreadsheet will take for a formula. Do not pass numbers through it.
std::string escape_csv(std::string_view text);

} // namespace fathom
