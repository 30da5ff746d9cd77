// The list of sfathom's subcommands, and looking up what was typed.
#include "tools/sfathom/command.hpp"

#include <algorithm>

namespace fathom::cli {
namespace {

std::vector<Command>& registered() {
    static std::vector<Command> list;
    return list;
}

} // namespace

std::optional<std::string_view> Arguments::value(std::string_view name) const {
    const auto last = std::find_if(flags.rbegin(), flags.rend(),
                                   [&](const auto& flag) { return flag.first == name; });
    return last == flags.rend() ? std::nullopt : std::optional(last->second);
}

Registration::Registration(const Command& command) {
    auto& list = registered();
    list.insert(std::ranges::upper_bound(list, command.name, {}, &Command::name), command);
}

std::span<const Command> commands() {
    return registered();
}

std::string usage_of(const Command& command) {
    return fmt::format("sfathom{}{} [OPTION]...{}{}", command.name.empty() ? "" : " ", command.name,
                       command.operands.empty() ? "" : " ", command.operands);
}

} // namespace fathom::cli
