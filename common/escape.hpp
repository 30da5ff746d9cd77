// Keeps users' text from acting as markup, a formula or a terminal's command.
#pragma once

#include <string>
#include <string_view>

namespace fathom {

// For an element's content, or an attribute in quotes.
std::string escape_html(std::string_view text);

// One cell, quoted where it has to be. Text that a spreadsheet would run as a formula gets an
// apostrophe in front; a negative number stays a number.
std::string escape_csv(std::string_view text);

// Each control character, line breaks and tabs too, becomes a question mark.
std::string escape_terminal(std::string_view text);

} // namespace fathom
