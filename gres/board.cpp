// A board: the fixed facts that one line of gres.conf gives.
#include "gres/board.hpp"

#include <algorithm>
#include <array>

namespace fathom::vfpga {
namespace {

constexpr std::array<std::string_view, 3> mode_names{"shared-image", "turns", "regions"};

struct BoardFlag {
    std::string_view name;
    std::string_view form;
    bool (*read)(Board&, const std::string&);
    std::string (*write)(const Board&);
};

bool consists_of(std::string_view text, std::string_view letters) {
    return !text.empty() && lowercase(text).find_first_not_of(letters) == std::string::npos;
}

std::string size_text(std::uint64_t bytes) {
    std::string_view units = " KMGT";
    while (bytes % 1024 == 0 && units.size() > 1) {
        bytes /= 1024;
        units.remove_prefix(1);
    }
    return bytes == 0 ? "" : fmt::format("{}{}", bytes, trim(units.substr(0, 1)));
}

template <std::string Board::*member>
constexpr BoardFlag text_flag(std::string_view name, std::string_view form) {
    return {name, form,
            [](Board& board, const std::string& value) { return !(board.*member = value).empty(); },
            [](const Board& board) { return board.*member; }};
}

constexpr std::array board_flags{
    // The name becomes part of file names.
    BoardFlag{"board", "a name of letters, digits, - and _",
              [](Board& board, const std::string& value) {
                  board.name = value;
                  return consists_of(value, "abcdefghijklmnopqrstuvwxyz0123456789-_");
              },
              [](const Board& board) { return board.name; }},
    BoardFlag{"mode", "shared-image, turns or regions",
              [](Board& board, const std::string& value) {
                  const auto* found = std::ranges::find(mode_names, lowercase(value));
                  board.mode = static_cast<BoardMode>((found - mode_names.begin()) % 3);
                  return found != mode_names.end();
              },
              [](const Board& board) { return std::string(name_of(board.mode)); }},
    text_flag<&Board::platform>("platform", "a word of the OpenCL platform's name"),
    BoardFlag{"device", "the device's number in its platform, from 0",
              [](Board& board, const std::string& value) {
                  board.device = parse_number<unsigned>(value).value_or(0);
                  return parse_number<unsigned>(value).has_value();
              },
              [](const Board& board) {
                  return board.device == 0 ? std::string() : std::to_string(board.device);
              }},
    BoardFlag{"pci", "an address such as 0000:3b:00.1",
              [](Board& board, const std::string& value) {
                  // lspci leaves out the domain.
                  board.pci = lowercase(value.size() == 7 ? "0000:" + value : value);
                  return board.pci.size() >= 12 && consists_of(value, "0123456789abcdef:.");
              },
              [](const Board& board) { return board.pci; }},
    text_flag<&Board::control_file>("control", "a device file"),
    text_flag<&Board::shell>("shell", "the shell's name"),
    text_flag<&Board::interfaces>("interface", "the shell's interface ids, joined by +"),
    BoardFlag{"memory", "a size such as 64G",
              [](Board& board, const std::string& value) {
                  // As everywhere in Slurm, a bare number counts megabytes.
                  board.memory = parse_size(value, 1 << 20).value_or(0);
                  return board.memory >= 1 << 20;
              },
              [](const Board& board) { return size_text(board.memory / 1024 * 1024); }},
};

const BoardFlag* find_flag(std::string_view name) {
    const auto* found = std::ranges::find(board_flags, name, &BoardFlag::name);
    return found == board_flags.end() ? nullptr : found;
}

} // namespace

std::string_view name_of(BoardMode mode) {
    return mode_names.at(static_cast<std::size_t>(mode));
}

std::vector<std::string> Board::device_files() const {
    std::vector<std::string> real = files;
    real.push_back(control_file);
    std::erase_if(real, [](const auto& file) { return file.empty() || file == no_device_file; });
    std::ranges::sort(real);
    real.erase(std::unique(real.begin(), real.end()), real.end());
    return real;
}

Status apply_flags(Board& board, const Words& flags) {
    for (const auto& [name, value] : flags.all()) {
        const BoardFlag* flag = find_flag(name);
        if (flag == nullptr && name == "explicit") {
            continue; // Slurm's own
        }
        if (flag == nullptr) {
            std::string known;
            for (const BoardFlag& other : board_flags) {
                known += fmt::format(" {}:", other.name);
            }
            return fail("'{}' is not a flag of a board; those are{}", name, known);
        }
        if (!flag->read(board, value)) {
            return fail("the flag {}: takes {}, not '{}'", name, flag->form, value);
        }
    }
    return {};
}

Words flags_of(const Board& board) {
    Words flags;
    for (const BoardFlag& flag : board_flags) {
        flags.add(flag.name, flag.write(board));
    }
    return flags;
}

Words to_words(const Board& board) {
    Words words = flags_of(board);
    words.add("type", board.type).add("first", board.first_slot);
    for (const std::string& file : board.files) {
        words.add("file", file);
    }
    return words;
}

Result<Board> board_from(const Words& words) {
    Board board{.type = words.text("type"), .first_slot = words.number<unsigned>("first")};
    Words flags;
    for (const auto& [key, value] : words.all()) {
        if (key == "file") {
            board.files.push_back(value);
        } else if (find_flag(key) != nullptr) {
            flags.add(key, value);
        }
    }
    if (board.files.empty() || board.slots() > most_slots) {
        return fail("a board has 1 to {} slots, not {}", most_slots, board.files.size());
    }
    return apply_flags(board, flags).map([&] { return board; });
}

Result<std::vector<Board>> boards_from(std::span<const Words> lines) {
    std::vector<Board> boards;
    for (const Words& words : lines) {
        auto board = board_from(words);
        if (!board) {
            return failure_of(board);
        }
        boards.push_back(std::move(*board));
    }
    return boards;
}

std::vector<Words> to_lines(std::span<const Board> boards) {
    std::vector<Words> lines(boards.size());
    std::ranges::transform(boards, lines.begin(), to_words);
    return lines;
}

} // namespace fathom::vfpga
