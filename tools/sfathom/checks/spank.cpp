// sfathom check: is the SPANK plugin in plugstack.conf, and does Slurm load it?
#include "common/installation.hpp"
#include "common/process.hpp"
#include "common/text.hpp"
#include "tools/sfathom/checks/check.hpp"

#include <algorithm>

namespace fathom::cli {
namespace {

Path stack_path(const Site& site) {
    return site.conf.path.parent_path() / site.conf.value_of("PlugStackConfig", "plugstack.conf");
}

bool names_plugin(const ConfLine& line) {
    return line.pairs.size() >= 2 && Path(line.pairs[1].first).filename() == "spank_fathom.so";
}

// Slurm loads the plugin into srun as it does into slurmstepd, and says on standard error, which
// this also reads, why it could not or which argument the plugin refused.
std::vector<Finding> check_loading(const ConfLine& line) {
    const auto help = output_of({"sh", "-c", "srun --help 2>&1"});
    const std::string& text = help ? *help : help.error().message;
    std::vector<Finding> findings;
    for (const auto printed : split(text, "\n")) {
        if (printed.find("error:") != std::string_view::npos &&
            printed.find("fathom") != std::string_view::npos) {
            findings.push_back({Verdict::broken, std::string(printed), "Change " + line.place});
        }
    }
    if (text.find("--variance") != std::string::npos) {
        findings.push_back({Verdict::good, "Slurm loads the plugin and offers its options"});
    } else {
        findings.push_back(
            {Verdict::broken, "srun does not offer Fathom's options",
             fmt::format("Build Fathom for this Slurm, and have {} name {}", line.place,
                         (library_folder() / "spank_fathom.so").native())});
    }
    return findings;
}

std::vector<Finding> check_spank(const Site& site) {
    const auto found = spank_lines(site);
    if (!found) {
        return {{Verdict::broken, found.error().message}};
    }
    const std::vector<ConfLine>& lines = *found;
    if (lines.empty()) {
        return {{Verdict::unused, "jobs get none of Fathom's options",
                 fmt::format("Add to {}: optional {}", stack_path(site).native(),
                             (library_folder() / "spank_fathom.so").native())}};
    }
    auto findings = check_loading(lines.front());
    if (lines.size() > 1) {
        findings.push_back(
            {Verdict::broken, "the plugin is listed twice", "Remove " + lines[1].place});
    }
    if (lines.front().starts_with("required")) {
        findings.push_back(
            {Verdict::warning, "no job will start if Slurm is upgraded before Fathom is rebuilt",
             fmt::format("In {}, change required to optional", lines.front().place)});
    }
    return findings;
}

const CheckRegistration spank_check({"spank", check_spank});

} // namespace

Result<std::vector<ConfLine>> spank_lines(const Site& site) {
    auto stack = read_conf(stack_path(site));
    if (!stack && stack.error().code != ENOENT) {
        return failure_of(stack);
    }
    std::vector<ConfLine> lines = stack ? std::move(stack->lines) : std::vector<ConfLine>();
    std::erase_if(lines, std::not_fn(names_plugin));
    return lines;
}

} // namespace fathom::cli
