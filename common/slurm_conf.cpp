// Reads slurm.conf and the files that share its syntax.
#include "common/slurm_conf.hpp"

#include "common/text.hpp"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

namespace fathom {
namespace {

constexpr std::size_t largest_conf = std::size_t{64} << 20;
constexpr int deepest_include = 16;
constexpr std::string_view blanks = " \t\r";

// Appends the line up to its comment, and says whether the next one continues it. A backslash does
// that at the end, and elsewhere makes the character after it an ordinary one.
bool append_line(std::string& joined, std::string_view line) {
    for (std::size_t place = 0; place < line.size() && line[place] != '#'; ++place) {
        if (line[place] == '\\') {
            const std::string_view after = line.substr(++place);
            const auto next = after.find_first_not_of(blanks);
            if (next == std::string_view::npos || (next > 0 && after[next] == '#')) {
                return true;
            }
        }
        joined += line[place];
    }
    return false;
}

// Slurm allows blanks around "=", and double quotes around a value.
void read_pairs(ConfLine& line) {
    std::string_view rest = line.text;
    const auto take = [&](std::string_view ends) {
        const auto word = rest.substr(0, rest.find_first_of(ends));
        rest.remove_prefix(word.size());
        return word;
    };
    while (!rest.empty()) {
        auto& [key, value] = line.pairs.emplace_back(take(" \t\r="), "");
        rest = trim(rest);
        if (!rest.starts_with('=')) {
            continue;
        }
        rest = trim(rest.substr(1));
        if (rest.starts_with('"')) {
            const auto [quoted, after] = split_once(rest.substr(1), '"');
            value = quoted;
            rest = after;
        } else {
            value = take(blanks);
        }
        rest = trim(rest);
    }
}

Status read_lines(SlurmConf& conf, const Path& path, int depth);

// slurm.conf names one file, with %c for the cluster's name in lower case; plugstack.conf gives a
// pattern. Either is relative to the folder of the file that holds the line.
Status include(SlurmConf& conf, const ConfLine& line, const Path& folder, int depth) {
    if (depth == deepest_include) {
        return fail("{}: Include goes more than {} files deep", line.place, deepest_include);
    }
    std::string name(trim(std::string_view(line.text).substr(line.pairs.front().first.size())));
    for (std::size_t place = 0; (place = name.find("%c", place)) < PATH_MAX;) {
        const std::string cluster = lowercase(conf.value_of("ClusterName"));
        name.replace(place, 2, cluster);
        place += cluster.size();
    }
    glob_t matches{};
    ::glob((folder / name).c_str(), GLOB_NOMAGIC, nullptr, &matches);
    const std::vector<Path> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
    ::globfree(&matches);
    for (const Path& path : paths) {
        if (const auto read = read_lines(conf, path, depth + 1); !read) {
            return fail("{}: {}", line.place, read.error().message);
        }
    }
    return {};
}

Status read_lines(SlurmConf& conf, const Path& path, int depth) {
    const auto text = read_file(path, largest_conf);
    if (!text) {
        return failure_of(text);
    }
    std::string_view rest = *text;
    std::string joined;
    for (int number = 1, first = 1; !rest.empty(); ++number) {
        const auto [physical, after] = split_once(rest, '\n');
        rest = after;
        first = joined.empty() ? number : first;
        if (append_line(joined, physical) && !rest.empty()) {
            continue;
        }
        const std::string whole = std::exchange(joined, {});
        if (trim(whole).empty()) {
            continue;
        }
        ConfLine line = parse_conf_line(fmt::format("{}:{}", path.native(), first), whole);
        if (!line.starts_with("include")) {
            conf.lines.push_back(std::move(line));
        } else if (auto included = include(conf, line, path.parent_path(), depth); !included) {
            return included;
        }
    }
    return {};
}

} // namespace

std::optional<std::string_view> ConfLine::find(std::string_view key) const {
    for (const auto& [name, value] : pairs) {
        if (equal_ignoring_case(name, key)) {
            return value;
        }
    }
    return std::nullopt;
}

bool ConfLine::starts_with(std::string_view key) const {
    return !pairs.empty() && equal_ignoring_case(pairs.front().first, key);
}

const ConfLine* SlurmConf::line_of(std::string_view key) const {
    const auto last = std::find_if(lines.rbegin(), lines.rend(), [&](const ConfLine& line) {
        return !line.starts_with("NodeName") && !line.starts_with("PartitionName") &&
               line.find(key);
    });
    return last == lines.rend() ? nullptr : &*last;
}

std::string_view SlurmConf::value_of(std::string_view key, std::string_view otherwise) const {
    const ConfLine* line = line_of(key);
    return line != nullptr ? *line->find(key) : otherwise;
}

ConfLine parse_conf_line(std::string place, std::string_view text) {
    ConfLine line{std::move(place), std::string(trim(text)), {}};
    read_pairs(line);
    return line;
}

Result<SlurmConf> read_conf(const Path& path) {
    SlurmConf conf{path, {}};
    return read_lines(conf, path, 0).map([&] { return std::move(conf); });
}

Path slurm_conf_path() {
    if (const char* named = std::getenv("SLURM_CONF")) {
        return named;
    }
    const Path usual = FATHOM_SLURM_SYSCONFDIR "/slurm.conf";
    const Path configless = "/run/slurm/conf/slurm.conf";
    const bool use_copy =
        ::access(usual.c_str(), F_OK) != 0 && ::access(configless.c_str(), F_OK) == 0;
    return use_copy ? configless : usual;
}

} // namespace fathom
