// The boards that gres.conf declares.
#include "gres/gres_conf.hpp"

#include "common/hostlist.hpp"

#include <algorithm>

namespace fathom::vfpga {
namespace {

Result<Board> board_of_line(const ConfLine& line) {
    const auto files = line.find("File") ? line.find("File") : line.find("Files");
    if (!files) {
        return fail("a board needs File= with one entry for each slot, such as "
                    "File=/dev/dri/renderD128,/dev/dri/renderD128 ({} if it has no device file)",
                    no_device_file);
    }
    auto names = expand_hostlist(*files);
    if (!names) {
        return failure_of(names);
    }
    if (names->empty() || names->size() > most_slots) {
        return fail("File= names {} slots, but a board has 1 to {}", names->size(), most_slots);
    }
    Board board{.type = std::string(line.find("Type").value_or("")), .files = std::move(*names)};
    return apply_flags(board, Words(line.find("Flags").value_or(""))).map([&] { return board; });
}

std::string default_name(std::size_t place) {
    return fmt::format("fpga{}", place);
}

} // namespace

Result<DeclaredBoards> DeclaredBoards::read(const Path& gres_conf) {
    const auto conf = read_conf(gres_conf);
    if (!conf) {
        return failure_of(conf);
    }
    DeclaredBoards declared;
    for (const ConfLine& line : conf->lines) {
        if (!equal_ignoring_case(line.find("Name").value_or(""), gres_name)) {
            continue;
        }
        auto board = board_of_line(line);
        const auto list = line.find("NodeName");
        const auto nodes = list ? expand_hostlist(*list) : std::vector<std::string>{""};
        if (!board || !nodes) {
            return fail("{}: {}", line.place, (board ? nodes.error() : board.error()).message);
        }
        for (const std::string& node : *nodes) {
            declared.lines_of_node_[node].push_back(declared.lines_.size());
        }
        declared.lines_.push_back(std::move(*board));
    }
    for (const std::string& node : declared.nodes()) {
        const std::vector<Board> boards = declared.of(node);
        for (const Board& board : boards) {
            if (std::ranges::count(boards, board.name, &Board::name) > 1) {
                return fail("{}: two boards of one node are named {}; give each board one line",
                            gres_conf.native(), board.name);
            }
        }
    }
    return declared;
}

std::vector<Board> DeclaredBoards::of(const std::string& node) const {
    std::vector<Board> boards;
    const auto add_lines_of = [&](const std::string& name) {
        if (const auto found = lines_of_node_.find(name); found != lines_of_node_.end()) {
            for (const std::size_t line : found->second) {
                Board& board = boards.emplace_back(lines_[line]);
                board.name = board.name.empty() ? default_name(boards.size() - 1) : board.name;
            }
        }
    };
    // Slurm takes the lines without NodeName= first.
    add_lines_of("");
    if (!node.empty()) {
        add_lines_of(node);
    }
    return boards;
}

std::vector<Board> DeclaredBoards::of(const std::string& node,
                                      std::span<const SlurmRecord> records) const {
    std::vector<Board> unmatched = of(node);
    std::vector<Board> boards;
    unsigned first_slot = 0;
    for (const SlurmRecord& record : records) {
        // Slurm forgets a line's type if the node's Gres= has none.
        const auto match = std::ranges::find_if(unmatched, [&](const Board& board) {
            return record.type.empty() || equal_ignoring_case(board.type, record.type);
        });
        Board board{.name = default_name(boards.size()), .type = record.type};
        if (match != unmatched.end()) {
            board = std::move(*match);
            unmatched.erase(match);
        }
        // It also cuts a line short that has more slots than Gres= has left.
        board.files.resize(std::min(record.count, most_slots), std::string(no_device_file));
        board.first_slot = std::exchange(first_slot, first_slot + record.count);
        if (record.count > 0) {
            boards.push_back(std::move(board));
        }
    }
    return boards;
}

std::vector<std::string> DeclaredBoards::nodes() const {
    std::vector<std::string> names;
    names.reserve(lines_of_node_.size());
    for (const auto& entry : lines_of_node_) {
        names.push_back(entry.first);
    }
    return names;
}

std::map<std::string, unsigned> configured_slots(const SlurmConf& slurm_conf) {
    std::map<std::string, unsigned> slots;
    std::string_view by_default;
    for (const ConfLine& line : slurm_conf.lines) {
        if (!line.starts_with("NodeName")) {
            continue;
        }
        const std::string_view gres = line.find("Gres").value_or(by_default);
        if (equal_ignoring_case(*line.find("NodeName"), "DEFAULT")) {
            by_default = gres;
        } else if (const unsigned count = slots_in(gres); count > 0) {
            for (const std::string& node :
                 expand_hostlist(*line.find("NodeName")).value_or(std::vector<std::string>())) {
                slots[node] = count;
            }
        }
    }
    return slots;
}

unsigned slots_in(std::string_view gres_list) {
    unsigned slots = 0;
    for (const auto item : split(gres_list, ",")) {
        // Slurm's commands put "gres:" or "gres/" in front.
        const auto parts = split(item, ":/=");
        const std::size_t name = parts.size() > 1 && parts.front() == "gres" ? 1 : 0;
        if (!parts.empty() && equal_ignoring_case(parts[name], gres_name)) {
            slots += parse_number<unsigned>(parts.back()).value_or(1);
        }
    }
    return slots;
}

Path gres_conf_path() {
    return slurm_conf_path().parent_path() / "gres.conf";
}

std::string gres_conf_line(std::string_view node, const Board& board, std::string_view cores) {
    std::string line = fmt::format("NodeName={} Name={} Type={}", node, gres_name, board.type);
    for (std::string_view separator = " File="; const std::string& file : board.files) {
        line += fmt::format("{}{}", std::exchange(separator, ","), file);
    }
    if (!cores.empty()) {
        line += fmt::format(" Cores={}", cores);
    }
    return fmt::format("{} Flags={}", line, flags_of(board).line());
}

} // namespace fathom::vfpga
