// sfathom check: can OpenSHMEM programs start here, and use RDMA?
#include "common/installation.hpp"
#include "common/process.hpp"
#include "common/text.hpp"
#include "spank/shmem/request.hpp"
#include "tools/sfathom/checks/check.hpp"

namespace fathom::cli {
namespace {

bool lists_memlock(const ConfLine* line, std::string_view key) {
    const std::string limits = lowercase(line != nullptr ? line->find(key).value_or("") : "");
    return limits.find("memlock") != std::string::npos || limits == "all";
}

// By default Slurm gives a job all the limits of the shell that submitted it.
bool propagates_memlock(const SlurmConf& conf) {
    constexpr std::string_view only = "PropagateResourceLimits";
    constexpr std::string_view except = "PropagateResourceLimitsExcept";
    if (const ConfLine* line = conf.line_of(only)) {
        return lists_memlock(line, only);
    }
    return !lists_memlock(conf.line_of(except), except);
}

// srun --mpi=list also names a plugin whose library is missing. So have srun load it, for a job
// whose id is above any MaxJobId.
bool loads_pmix() {
    return !output_of({"sh", "-c",
                       "srun --mpi=pmix --jobid=67108863 --test-only true 2>&1 | "
                       "grep -i 'invalid MPI type'"});
}

std::vector<Finding> check_shmem(const Site& site) {
    std::error_code absent;
    if (!std::filesystem::exists(library_folder() / shmem::preload_name, absent)) {
        return {{Verdict::unused, "the OpenSHMEM preload is not installed on this host"}};
    }
    std::vector<Finding> findings;
    if (loads_pmix()) {
        findings.push_back({Verdict::good, "the preload is installed, and srun has --mpi=pmix"});
    } else {
        findings.push_back(
            {Verdict::warning, "srun has no --mpi=pmix, which Open MPI needs",
             "Install Slurm's PMIx plugin and the library that it loads, here and on "
             "login nodes; on Debian, libpmix-dev"});
    }
    const bool has_rdma = std::filesystem::directory_iterator("/sys/class/infiniband", absent) !=
                          std::filesystem::directory_iterator();
    if (has_rdma && propagates_memlock(site.conf)) {
        findings.push_back({Verdict::warning,
                            "jobs inherit the submitter's limit on locked memory, which RDMA needs",
                            "In slurm.conf, set PropagateResourceLimitsExcept=MEMLOCK"});
    }
    return findings;
}

const CheckRegistration shmem_check({"shmem", check_shmem});

} // namespace
} // namespace fathom::cli
