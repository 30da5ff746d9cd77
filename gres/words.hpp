// The one text form of everything about boards: "key:value" words joined by commas, as in the
// Flags= of gres.conf. Leases, tickets and published states are lines of such words.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/text.hpp"

#include <concepts>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace fathom::vfpga {

class Words {
public:
    using Word = std::pair<std::string, std::string>;

    Words() = default;
    explicit Words(std::string_view line);

    // An empty value is left out. Any byte may stand in a value.
    Words& add(std::string_view key, std::string_view value);
    Words& add(std::string_view key, std::integral auto value) {
        return add(key, std::to_string(value));
    }

    // A missing key reads as "" or 0.
    [[nodiscard]] std::string text(std::string_view key) const;
    template <std::integral Number>
    [[nodiscard]] Number number(std::string_view key) const {
        return parse_number<Number>(text(key)).value_or(0);
    }

    [[nodiscard]] const std::vector<Word>& all() const { return words_; }
    [[nodiscard]] std::string line() const;

private:
    std::vector<Word> words_;
};

// A document is a line with the format's version, then these lines, each ended by a semicolon.
std::string to_document(std::span<const Words> lines);

// Drops a last line that is still being written.
Result<std::vector<Words>> parse_document(std::string_view text);
Result<std::vector<Words>> read_document(const Descriptor& file, const Path& name);
Result<std::vector<Words>> read_document(const Path& path);

} // namespace fathom::vfpga
