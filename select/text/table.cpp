#include "select/text/table.hpp"

#include "common/text.hpp"

#include <algorithm>

namespace fathom::select {

void split_fields(std::string_view line, char separator, Fields& fields) {
    fields.clear();
    std::size_t begin = 0;
    while (begin <= line.size()) {
        const std::size_t end = std::min(line.find(separator, begin), line.size());
        fields.push_back(trim(line.substr(begin, end - begin)));
        begin = end + 1;
    }
}

bool split_quoted(std::string& line, char separator, Fields& fields) {
    if (std::ranges::count(line, '"') % 2 != 0) {
        return false;
    }
    fields.clear();
    bool quoted = false;
    std::size_t begin = 0;
    std::size_t written = 0;
    for (std::size_t read = 0; read <= line.size(); ++read) {
        if (read == line.size() || (line[read] == separator && !quoted)) {
            fields.push_back(trim(std::string_view(line).substr(begin, written - begin)));
            begin = written;
        } else if (line[read] != '"') {
            line[written++] = line[read];
        } else if (quoted && line[read + 1] == '"') {
            line[written++] = line[read++];
        } else {
            quoted = !quoted;
        }
    }
    return true;
}

Status QuotedRows::split(std::string_view first_line, Fields& fields) {
    constexpr int most_lines = 100;
    const std::size_t first_number = lines_.number();
    row_ = first_line;
    for (int count = 1; !split_quoted(row_, separator_, fields); ++count) {
        const auto line = lines_.next();
        if (!line || count == most_lines) {
            return lines_.blame(fmt::format("the quote on line {} is not closed", first_number));
        }
        row_.append("\n").append(*line);
    }
    return {};
}

std::size_t filled(const Fields& fields) {
    const auto last = std::find_if_not(fields.rbegin(), fields.rend(),
                                       [](std::string_view field) { return field.empty(); });
    return static_cast<std::size_t>(last.base() - fields.begin());
}

Header::Header(std::string_view line) {
    separator_ = std::ranges::max({',', '|', ';', '\t'}, {}, [&](char separator) {
        return std::ranges::count(line, separator);
    });
    std::string text(line.substr(line.starts_with('#') ? 1 : 0));
    Fields fields;
    split_quoted(text, separator_, fields);
    names_.assign(fields.begin(), fields.end());
}

Column Header::find(std::initializer_list<std::string_view> names) const {
    for (const std::string_view wanted : names) {
        for (std::size_t column = 0; column < names_.size(); ++column) {
            std::string name = lowercase(names_[column]);
            std::erase_if(
                name, [](char letter) { return letter == ' ' || letter == '-' || letter == '_'; });
            if (name == wanted) {
                return column;
            }
        }
    }
    return std::nullopt;
}

Failure Header::refuse(const Fields& fields, Column column, std::string_view expected) const {
    return fail("column {} holds {}, but takes {}", excerpt(names_[column.value_or(0)]),
                excerpt(field_in(fields, column)), expected);
}

bool Header::is_repeated_in(const Fields& fields) const {
    return std::ranges::equal(fields, names_);
}

} // namespace fathom::select
