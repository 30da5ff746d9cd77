// sfathom check: were the plugins built for the Slurm that is installed?
#include "common/installation.hpp"
#include "common/process.hpp"
#include "common/text.hpp"
#include "tools/sfathom/checks/check.hpp"

namespace fathom::cli {
namespace {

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
    return {{Verdict::good,
             fmt::format("Fathom {} was built for this Slurm, {}", version(), installed)}};
}

const CheckRegistration registration({"build", check_build});

} // namespace
} // namespace fathom::cli
