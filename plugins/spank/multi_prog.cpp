// The command that srun --multi-prog gives a task. SPANK tells only of the file.
#include "plugins/spank/multi_prog.hpp"

#include "common/text.hpp"

#include <cctype>

namespace fathom::spank {
namespace {

// How many come before the rank in "*" or a list such as "0,4-7"; nothing if it is not there.
std::optional<std::uint32_t> offset_in(std::string_view ranks, std::uint32_t rank) {
    if (ranks == "*") {
        return rank;
    }
    std::uint32_t passed = 0;
    for (const std::string_view range : split(ranks, ",")) {
        const auto [low, high] = split_once(range, '-');
        const auto first = parse_number<std::uint32_t>(low);
        const auto last = high.empty() ? first : parse_number<std::uint32_t>(high);
        if (!first || !last) {
            continue;
        }
        if (rank >= *first && rank <= *last) {
            return passed + rank - *first;
        }
        passed += *last - *first + 1;
    }
    return std::nullopt;
}

std::vector<std::string> words_in(std::string_view text, std::uint32_t rank, std::uint32_t offset) {
    std::vector<std::string> words(1);
    bool is_quoted = false;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const char letter = text[index];
        const bool is_plain = is_quoted || index + 1 == text.size();
        if (letter == '\'') {
            is_quoted = !is_quoted;
        } else if (letter == '\\' && !is_plain) {
            words.back() += text[++index];
        } else if (letter == '%' && !is_plain) {
            const char kind = text[++index];
            words.back() +=
                kind == 't' || kind == 'o' ? std::to_string(kind == 't' ? rank : offset) : "";
        } else if (is_quoted || std::isspace(static_cast<unsigned char>(letter)) == 0) {
            words.back() += letter;
        } else if (!words.back().empty()) {
            words.emplace_back();
        }
    }
    return words;
}

} // namespace

std::vector<std::string> multi_prog_command(std::string_view configuration, std::uint32_t rank) {
    std::string whole;
    for (const std::string_view part : split(configuration, "\n")) {
        whole += part;
        if (whole.ends_with('\\')) {
            whole.pop_back();
            continue;
        }
        const std::string_view line = trim(whole);
        const std::string_view ranks = line.substr(0, line.find_first_of(" \t"));
        if (const auto offset = offset_in(ranks, rank); offset && !line.starts_with('#')) {
            return words_in(line.substr(ranks.size()), rank, *offset);
        }
        whole.clear();
    }
    return {};
}

} // namespace fathom::spank
