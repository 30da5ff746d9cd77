// The boards that gres.conf declares: one line for each, whose File= has one entry for each slot.
#pragma once

#include "common/error.hpp"
#include "common/slurm_conf.hpp"
#include "gres/board.hpp"

#include <map>
#include <span>
#include <string>
#include <vector>

namespace fathom::vfpga {

// One line of gres.conf as Slurm keeps it. Slurm drops the flags, and orders the lines by type.
struct SlurmRecord {
    std::string type;
    unsigned count = 0;

    bool operator==(const SlurmRecord&) const = default;
};

class DeclaredBoards {
public:
    static Result<DeclaredBoards> read(const Path& gres_conf);

    // In the order of their lines.
    [[nodiscard]] std::vector<Board> of(const std::string& node) const;

    // The same boards, in Slurm's order and with Slurm's numbers for their slots. A record that
    // this host's gres.conf lacks gives a board with default flags.
    [[nodiscard]] std::vector<Board> of(const std::string& node,
                                        std::span<const SlurmRecord> records) const;

    // Those that NodeName= names, and "" if a line is for all.
    [[nodiscard]] std::vector<std::string> nodes() const;

private:
    std::vector<Board> lines_;
    std::map<std::string, std::vector<std::size_t>> lines_of_node_;
};

// The slots that each node has by Gres= in slurm.conf. Nodes without are left out.
std::map<std::string, unsigned> configured_slots(const SlurmConf& slurm_conf);

// The slots in a list such as "gpu:1,vfpga:u250:2", as in Gres= and --gres.
unsigned slots_in(std::string_view gres_list);

// Beside slurm.conf.
Path gres_conf_path();

// `cores` may be empty.
std::string gres_conf_line(std::string_view node, const Board& board, std::string_view cores);

} // namespace fathom::vfpga
