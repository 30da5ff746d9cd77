// Text in columns under a header, with any of the usual separators.
#pragma once

#include "select/text/lines.hpp"

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fathom::select {

using Fields = std::vector<std::string_view>;
using Column = std::optional<std::size_t>;

// Splits at every separator, and trims each field.
void split_fields(std::string_view line, char separator, Fields& fields);

// Splits as a spreadsheet does: a field in double quotes may hold separators, and "" for a quote.
// The fields point into `line`, which this rewrites. False, with no change, if a quote stays open.
bool split_quoted(std::string& line, char separator, Fields& fields);

// Splits a row that spreadsheets may have written, and reads on while a quote is open.
class QuotedRows {
public:
    // The fields point into `row`.
    QuotedRows(Lines& lines, char separator, std::string& row)
        : lines_(lines), separator_(separator), row_(row) {}
    Status split(std::string_view first_line, Fields& fields);

private:
    Lines& lines_;
    char separator_;
    std::string& row_;
};

// How many there are up to the last that is not empty.
std::size_t filled(const Fields& fields);

// Empty where the table lacks the column, or the row ends before it.
inline std::string_view field_in(const Fields& fields, Column column) {
    return column && *column < fields.size() ? fields[*column] : std::string_view();
}

class Header {
public:
    static constexpr std::size_t most_columns = 4096;

    explicit Header(std::string_view line);

    [[nodiscard]] char separator() const { return separator_; }
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

    // The first of these columns that the table has. Give names in small letters only: the
    // table's may have capitals, blanks, dashes and underscores.
    [[nodiscard]] Column find(std::initializer_list<std::string_view> names) const;

    // Says what the row holds in the column, and what it should.
    [[nodiscard]] Failure refuse(const Fields& fields, Column column,
                                 std::string_view expected) const;

    // Whether the row is this header again, as where two files were joined.
    [[nodiscard]] bool is_repeated_in(const Fields& fields) const;

private:
    char separator_ = ',';
    std::vector<std::string> names_;
};

} // namespace fathom::select
