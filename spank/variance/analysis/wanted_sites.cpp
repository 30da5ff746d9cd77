// The call sites that are to be named when a step ends.
#include "spank/variance/analysis/wanted_sites.hpp"

#include "common/access.hpp"
#include "common/text.hpp"

#include <fcntl.h>

namespace fathom::variance {
namespace {

constexpr std::size_t largest_list = std::size_t{1} << 20;

} // namespace

std::set<WantedSite> sites_of(const Program& program) {
    std::set<WantedSite> sites;
    for (const Thread& thread : program.threads) {
        for (const Series& series : thread.series) {
            for (const Site site : {series.from, series.to}) {
                if (const Module* module = module_of(program, site)) {
                    sites.insert(
                        {module->path.data(), module->size, module->modified, site.offset});
                }
            }
        }
    }
    return sites;
}

void leave_sites(const StepFolder& folder, const Program& program) {
    const Path list = note_for_user(folder.path);
    const auto known = sites_left(folder.path);
    std::error_code missing;
    const std::uintmax_t size = std::filesystem::file_size(list, missing);
    std::string lines;
    for (const WantedSite& site : sites_of(program)) {
        if (!known.contains(site) && site.path.find_first_of("\t\n") == std::string::npos) {
            lines +=
                fmt::format("{}\t{}\t{}\t{}\n", site.path, site.size, site.modified, site.offset);
        }
    }
    if (lines.empty() || (missing ? 0 : size) + lines.size() > largest_list) {
        return;
    }
    const auto file = open_file(list, O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (file && let_user_read(*file, folder.step.job.uid, list)) {
        std::ignore = write_all(*file, lines, list);
    }
}

std::set<WantedSite> sites_left(const Path& folder) {
    const std::string lines = read_file(note_for_user(folder), largest_list).value_or("");
    std::set<WantedSite> sites;
    // The last line may be unfinished.
    for (const auto line : split(std::string_view(lines).substr(0, lines.rfind('\n') + 1), "\n")) {
        if (const auto words = split(line, "\t"); words.size() == 4) {
            sites.insert({std::string(words[0]), parse_number<std::int64_t>(words[1]).value_or(0),
                          parse_number<std::int64_t>(words[2]).value_or(0),
                          parse_number<std::uint32_t>(words[3]).value_or(0)});
        }
    }
    return sites;
}

} // namespace fathom::variance
