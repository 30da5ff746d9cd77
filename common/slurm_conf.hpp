// Reads slurm.conf and the files that share its syntax, without libslurm, so that the tools go on
// working after Slurm is upgraded.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace fathom {

// One logical line: comments dropped and continuations joined.
struct ConfLine {
    std::string place; // file:line
    std::string text;
    std::vector<std::pair<std::string, std::string>> pairs; // Key=Value; a bare word has no value

    // Keys match in any letter case.
    [[nodiscard]] std::optional<std::string_view> find(std::string_view key) const;
    [[nodiscard]] bool starts_with(std::string_view key) const;
};

struct SlurmConf {
    Path path;
    std::vector<ConfLine> lines;

    // The line that sets a cluster-wide key (the last one, as in Slurm), or null.
    [[nodiscard]] const ConfLine* line_of(std::string_view key) const;
    [[nodiscard]] std::string_view value_of(std::string_view key,
                                            std::string_view otherwise = {}) const;
};

// One line that stands in no file.
ConfLine parse_conf_line(std::string place, std::string_view text);

// Follows Include lines.
Result<SlurmConf> read_conf(const Path& path);

// $SLURM_CONF, else the file in Slurm's configuration folder, else the copy that a configless
// slurmd keeps. gres.conf and plugstack.conf lie beside it.
Path slurm_conf_path();

} // namespace fathom
