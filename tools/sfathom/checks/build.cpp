// sfathom check: were the plugins built for the Slurm that is installed, and are their libraries?
#include "common/installation.hpp"
#include "common/process.hpp"
#include "common/text.hpp"
#include "tools/sfathom/checks/check.hpp"

namespace fathom::cli {
namespace {

// Packages bring their libraries along, but an installation under a shared prefix does not.
void check_libraries(std::vector<Finding>& findings) {
    const std::string listing =
        output_of({"sh", "-c", R"(cd "$0" && ldd -- * 2>&1 | cat)", library_folder()}).value_or("");
    std::string_view file;
    for (const std::string_view line : split(listing, "\n")) {
        if (line.ends_with(':')) {
            file = split_once(line, ':').first;
        } else if (line.ends_with("=> not found")) {
            findings.push_back({Verdict::warning,
                                fmt::format("{} needs {}, which this host lacks", file,
                                            split_once(trim(line), ' ').first),
                                "Install it, if jobs run here"});
        }
    }
}

std::vector<Finding> check_build(const Site&) {
    const auto built = read_conf(library_folder() / "built-for.conf");
    if (!built) {
        return {{Verdict::broken, "the plugins are not installed: " + built.error().message}};
    }
    const auto printed = output_of({"scontrol", "--version"});
    if (!printed) {
        return {{Verdict::broken, printed.error().message}};
    }
    const auto installed = split_once(trim(split_once(*printed, ' ').second), '-').first;
    const auto expected = built->value_of("SlurmVersion");
    if (installed != expected) {
        return {{Verdict::broken,
                 fmt::format("Fathom was built for Slurm {}, and this is Slurm {}", expected,
                             installed),
                 "Build and install Fathom again, then restart slurmctld and slurmd"}};
    }
    std::vector<Finding> findings{
        {Verdict::good,
         fmt::format("Fathom {} was built for this Slurm, {}", version(), installed)}};
    check_libraries(findings);
    return findings;
}

const CheckRegistration build_check({"build", check_build});

} // namespace
} // namespace fathom::cli
