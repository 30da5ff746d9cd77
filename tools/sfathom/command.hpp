// A subcommand of sfathom. Its table of flags drives parsing, --help, completion and the man page.
#pragma once

#include "common/error.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace fathom::cli {

struct Flag {
    std::string_view name;  // without the dashes
    char letter = '\0';     // its short form, if any
    std::string_view value; // what it takes, such as "FILE"; empty for a switch
    std::string_view help;
};

struct Arguments {
    std::vector<std::pair<std::string_view, std::string_view>> flags; // name and value, as typed
    std::vector<std::string_view> operands;

    [[nodiscard]] bool has(std::string_view name) const { return value(name).has_value(); }
    // The last one given.
    [[nodiscard]] std::optional<std::string_view> value(std::string_view name) const;
};

struct Command {
    std::string_view name;     // empty for the table of jobs
    std::string_view operands; // one word for each, such as "TRACE", or "[TRACE]" if optional
    std::string_view summary;
    std::span<const Flag> flags;
    Result<int> (*run)(const Arguments&); // the exit status; an error is printed and gives 1
};

// Each subcommand's file defines one of these, and so adds itself to sfathom.
struct Registration {
    explicit Registration(const Command& command);
};

// Sorted by name.
std::span<const Command> commands();

// "sfathom replay [OPTION]... TRACE"
std::string usage_of(const Command& command);

} // namespace fathom::cli
