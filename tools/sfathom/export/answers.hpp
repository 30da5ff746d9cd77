// Asks Slurm's commands, and reads what they print.
#pragma once

#include "common/error.hpp"
#include "common/time.hpp"

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace fathom::snapshot {

// With times in seconds.
Result<std::string> ask(std::vector<std::string> command);

// sacctmgr -P show
Result<std::string> ask_sacctmgr(std::vector<std::string> words);

// As Slurm's options take a time.
std::string spelled(Timestamp time);

// None for Unknown, None and the like.
std::optional<Timestamp> time_in(std::string_view text);

// What "cpu=4,mem=8G" has for one TRES; empty if it has none.
std::string_view spelled_amount_of(std::string_view name, std::string_view tres);

// That as a number, or 0.
double amount_of(std::string_view name, std::string_view tres);

// A row of a table, or a line of Key=Value pairs.
class Record {
public:
    using Pair = std::pair<std::string_view, std::string_view>;

    // Of the first key of that name. Empty where Slurm prints that there is none.
    [[nodiscard]] std::string_view operator[](std::string_view key) const;

    std::vector<Pair> pairs;
};

// The lines of scontrol --oneliner that start with this key.
std::vector<Record> records_in(std::string_view text, std::string_view first_key);

// Under a header. The record lasts for one call.
void for_each_row(std::string_view table, char separator,
                  const std::function<void(const Record&)>& take);

// Of each run of the jobs that the options choose, and of each of its steps.
Status for_each_sacct_row(std::vector<std::string> options,
                          std::span<const std::string_view> columns,
                          const std::function<void(const Record&)>& take);

// Adds a row with tabs. What could tear it, or pass for a spreadsheet's formula, becomes "_".
void add_row(std::string& table, std::span<const std::string_view> cells);

} // namespace fathom::snapshot
