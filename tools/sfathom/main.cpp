// sfathom: finds the subcommand, parses its flags and runs it.
#include "common/installation.hpp"
#include "common/text.hpp"
#include "tools/sfathom/command.hpp"

#include <getopt.h>

#include <algorithm>
#include <cstdio>
#include <string>

namespace fathom::cli {
namespace {

constexpr int usage_status = 2;

constexpr Flag standard_flags[] = {
    {"help", 'h', "", "Print this help"},
    {"version", 'V', "", "Print Fathom's version"},
};

std::vector<Flag> flags_of(const Command& command) {
    std::vector<Flag> flags(command.flags.begin(), command.flags.end());
    flags.insert(flags.end(), std::begin(standard_flags), std::end(standard_flags));
    return flags;
}

void print_help(const Command& command) {
    fmt::print("Usage: {}\n{}\n\nOptions:\n", usage_of(command), command.summary);
    for (const Flag& flag : flags_of(command)) {
        const auto letter = flag.letter ? fmt::format("-{},", flag.letter) : "";
        const auto name =
            fmt::format("{}{}{}", flag.name, flag.value.empty() ? "" : "=", flag.value);
        fmt::print("  {:3} --{:22} {}\n", letter, name, flag.help);
    }
    if (command.name.empty()) {
        fmt::print("\nCommands:\n");
        for (const Command& other : commands().subspan(1)) {
            fmt::print("  {:14} {}\n", fmt::format("{} {}", other.name, other.operands),
                       other.summary);
        }
    }
}

// getopt_long has said what is wrong when this gives nothing.
std::optional<Arguments> parse_arguments(const Command& command, std::span<char*> words) {
    constexpr int first_long_code = 256;
    const auto flags = flags_of(command);
    std::vector<std::string> names;
    names.reserve(flags.size());
    std::vector<option> options;
    std::string letters;
    for (const Flag& flag : flags) {
        const int code =
            flag.letter ? flag.letter : first_long_code + static_cast<int>(options.size());
        options.push_back({names.emplace_back(flag.name).c_str(),
                           flag.value.empty() ? no_argument : required_argument, nullptr, code});
        if (flag.letter) {
            letters += flag.letter;
            letters += flag.value.empty() ? "" : ":";
        }
    }
    options.push_back({});

    Arguments arguments;
    const auto count = static_cast<int>(words.size());
    while (true) {
        const int code = getopt_long(count, words.data(), letters.c_str(), options.data(), nullptr);
        if (code == -1) {
            arguments.operands.assign(words.begin() + optind, words.end());
            return arguments;
        }
        const auto known = std::ranges::find(options, code, &option::val);
        if (known == options.end()) {
            return std::nullopt;
        }
        arguments.flags.emplace_back(flags[known - options.begin()].name, optarg ? optarg : "");
    }
}

Result<int> run(std::span<char*> words) {
    const bool named = words.size() > 1 && words[1][0] != '-';
    const std::string_view name = named ? words[1] : "";
    const auto command = std::ranges::find(commands(), name, &Command::name);
    if (command == commands().end()) {
        fmt::print(stderr, "sfathom: there is no command '{}'; see sfathom --help\n", name);
        return usage_status;
    }
    std::string program(trim(fmt::format("sfathom {}", name)));
    words = words.subspan(named ? 1 : 0);
    words.front() = program.data();

    const auto arguments = parse_arguments(*command, words);
    if (arguments && arguments->has("help")) {
        print_help(*command);
        return 0;
    }
    if (arguments && arguments->has("version")) {
        fmt::print("slurm-fathom {}\n", version());
        return 0;
    }
    const std::size_t most = split(command->operands, " ").size();
    const std::size_t least = most - std::ranges::count(command->operands, '[');
    if (!arguments || arguments->operands.size() < least || arguments->operands.size() > most) {
        fmt::print(stderr, "Usage: {}\nSee {} --help\n", usage_of(*command), program);
        return usage_status;
    }
    auto status = command->run(*arguments);
    if (status && (std::fflush(stdout) != 0 || std::ferror(stdout))) {
        return fail_errno("cannot write the output");
    }
    return status;
}

} // namespace
} // namespace fathom::cli

int main(int count, char** words) {
    const auto status = fathom::without_exceptions([&] {
        return fathom::cli::run({words, static_cast<std::size_t>(count)});
    });
    if (!status) {
        std::fprintf(stderr, "sfathom: error: %s\n", status.error().message.c_str());
    }
    return status.value_or(1);
}
