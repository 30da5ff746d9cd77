// A board: the fixed facts that one line of gres.conf gives.
#pragma once

#include "common/error.hpp"
#include "gres/words.hpp"

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fathom::vfpga {

inline constexpr const char* gres_name = "vfpga";

// Slurm wants a file for each slot. This one stands for a device that has none.
inline constexpr std::string_view no_device_file = "/dev/null";

// A set of one board's slots, a bit for each.
using Slots = std::uint64_t;
inline constexpr unsigned most_slots = 64;

constexpr Slots slot_range(unsigned first, unsigned count) {
    return count == 0 ? 0 : ~Slots{0} >> (most_slots - count) << first;
}

constexpr unsigned count_of(Slots slots) {
    return std::popcount(slots);
}

// The slots that adjoin the lowest one of the set.
constexpr Slots first_run(Slots slots) {
    return slots & ~(slots + (slots & -slots));
}

enum class BoardMode {
    shared_image, // tenants with one image hand over between kernels
    turns,        // one tenant has the board from its first context to the release of its last
    regions,      // each slot is a part of the board, and tenants run side by side
};

std::string_view name_of(BoardMode mode);

struct Board {
    std::string name;
    std::string type;
    BoardMode mode = BoardMode::shared_image;
    unsigned first_slot = 0;        // in Slurm's numbering of the node's slots
    std::vector<std::string> files; // one for each slot; a file may repeat
    std::string control_file;       // one that all slots need besides

    // Which OpenCL device it is.
    std::string platform; // a part of the platform's name
    unsigned device = 0;  // its place in that platform, where the runtime tells no PCI address
    std::string pci;

    std::string shell;
    std::string interfaces;   // those that the shell offers an image, joined by "+"
    std::uint64_t memory = 0; // 0: what the runtime reports

    [[nodiscard]] unsigned slots() const { return files.size(); }
    [[nodiscard]] Slots all_slots() const { return slot_range(0, slots()); }
    // Each real device file, once.
    [[nodiscard]] std::vector<std::string> device_files() const;
};

// The Flags= of its line in gres.conf.
Status apply_flags(Board& board, const Words& flags);
Words flags_of(const Board& board);

// The whole board, as Fathom's own processes pass it on.
Words to_words(const Board& board);
Result<Board> board_from(const Words& words);
Result<std::vector<Board>> boards_from(std::span<const Words> lines);
std::vector<Words> to_lines(std::span<const Board> boards);

} // namespace fathom::vfpga
