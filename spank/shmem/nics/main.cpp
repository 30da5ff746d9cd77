// Prints UCX_NET_DEVICES for the CPUs that it runs on, or nothing to leave the choice to UCX.
#include "spank/shmem/nics/choice.hpp"
#include "spank/shmem/nics/ucx_ports.hpp"

#include <cstdio>
#include <cstdlib>

int main() {
    using namespace fathom::shmem;
    // UCX logs to standard output, and hwloc's plugins would start every GPU's driver.
    ::setenv("UCX_LOG_FILE", "stderr", 1);
    ::setenv("HWLOC_COMPONENTS", "-opencl,-cuda,-nvml,-rsmi,-levelzero,-gl", 0);
    if (ucx_is_told_its_devices()) {
        return EXIT_SUCCESS;
    }
    const auto topology = load_topology();
    if (!topology) {
        fmt::print(stderr, "nearest-nics: {}\n", topology.error().message);
        return EXIT_FAILURE;
    }
    const CpuSet cpus = empty_cpu_set();
    if (hwloc_get_cpubind(topology->get(), cpus.get(), HWLOC_CPUBIND_PROCESS) != 0) {
        std::perror("nearest-nics: cannot tell which CPUs the task has");
        return EXIT_FAILURE;
    }
    fmt::print("{}\n", nearest_ports(*topology, cpus, ucx_ports()));
    return EXIT_SUCCESS;
}
