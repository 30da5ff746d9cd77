#include "tools/sfathom/export/answers.hpp"

#include "common/process.hpp"
#include "common/text.hpp"
#include "select/text/table.hpp"

#include <algorithm>
#include <random>

namespace fathom::snapshot {

Result<std::string> ask(std::vector<std::string> command) {
    const std::string program = command.front();
    command.insert(command.begin(), {"env", "-u", "SLURM_CLUSTERS", "SLURM_TIME_FORMAT=%s"});
    return output_of(command).map_error([&](const Error& error) {
        // The last line has the cause.
        std::string_view said = split(error.message, "\n").back();
        for (const std::string& lead :
             {std::string("env failed:"), program + ":", std::string("error:")}) {
            said = trim(said.substr(said.starts_with(lead) ? lead.size() : 0));
        }
        return Error{fmt::format("{} failed ({})", program, said)};
    });
}

Result<std::string> ask_sacctmgr(std::vector<std::string> words) {
    words.insert(words.begin(), {"sacctmgr", "-P", "show"});
    return ask(std::move(words)).map_error([](const Error& error) {
        return Error{error.message + ": see that slurmdbd runs, and lets you ask from this host"};
    });
}

std::string spelled(Timestamp time) {
    return fmt::format("uts{}", time.time_since_epoch().count());
}

std::optional<Timestamp> time_in(std::string_view text) {
    const auto seconds = parse_number<std::uint32_t>(text);
    return seconds > 0U ? std::optional(Timestamp(Seconds(*seconds))) : std::nullopt;
}

std::string_view spelled_amount_of(std::string_view name, std::string_view tres) {
    for (const std::string_view item : split(tres, ",")) {
        if (const auto [key, amount] = split_once(item, '='); key == name) {
            return amount;
        }
    }
    return {};
}

double amount_of(std::string_view name, std::string_view tres) {
    return parse_number<double>(spelled_amount_of(name, tres)).value_or(0);
}

std::string_view Record::operator[](std::string_view key) const {
    const auto pair = std::ranges::find(pairs, key, &Pair::first);
    const bool is_blank = pair == pairs.end() || pair->second == "(null)" || pair->second == "N/A";
    return is_blank ? std::string_view() : pair->second;
}

std::vector<Record> records_in(std::string_view text, std::string_view first_key) {
    std::vector<Record> records;
    for (const std::string_view line : split(text, "\n")) {
        if (split_once(line, '=').first == first_key) {
            Record& record = records.emplace_back();
            for (const std::string_view word : split(line, " ")) {
                record.pairs.push_back(split_once(word, '='));
            }
        }
    }
    return records;
}

void for_each_row(std::string_view table, char separator,
                  const std::function<void(const Record&)>& take) {
    const auto [header, rows] = split_once(table, '\n');
    select::Fields fields;
    select::split_fields(header, separator, fields);
    Record record;
    for (const std::string_view name : fields) {
        record.pairs.emplace_back(name, "");
    }
    for (const std::string_view row : split(rows, "\n")) {
        select::split_fields(row, separator, fields);
        for (std::size_t column = 0; column < record.pairs.size(); ++column) {
            record.pairs[column].second = select::field_in(fields, column);
        }
        take(record);
    }
}

// sacct escapes nothing, so each field ends in a mark that no user can have put in a job's name.
Status for_each_sacct_row(std::vector<std::string> options,
                          std::span<const std::string_view> columns,
                          const std::function<void(const Record&)>& take) {
    const std::string mark = fmt::format("\x1f{:08x}", std::random_device()());
    options.insert(options.begin(),
                   {"sacct", "-Dnp", "--local", "--noconvert", "--delimiter=" + mark, "-o",
                    fmt::format("{}", fmt::join(columns, ","))});
    return ask(std::move(options)).map([&](std::string_view rest) {
        Record row;
        for (std::size_t end = 0; (end = rest.find(mark)) != std::string_view::npos;) {
            row.pairs.emplace_back(columns[row.pairs.size()], trim(rest.substr(0, end)));
            rest.remove_prefix(end + mark.size());
            if (row.pairs.size() == columns.size()) {
                take(row);
                row.pairs.clear();
            }
        }
    });
}

void add_row(std::string& table, std::span<const std::string_view> cells) {
    for (const std::string_view cell : cells) {
        for (const char& letter : cell) {
            const bool leads_formula =
                &letter == cell.data() && std::string_view("=+-@").find(letter) < cell.npos;
            const bool tears = letter == '"' || (letter >= '\0' && letter < ' ');
            table += leads_formula || tears ? '_' : letter;
        }
        table += '\t';
    }
    table.back() = '\n';
}

} // namespace fathom::snapshot
