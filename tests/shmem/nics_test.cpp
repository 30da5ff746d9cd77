// Choosing a task's NICs, on machines from files. Each NUMA node there has two CPUs.
#include "spank/shmem/nics/choice.hpp"
#include "tests/support/catch.hpp"

#include <vector>

namespace fathom::shmem {
namespace {

std::string choice_on(const std::string& machine, const char* cpu_list,
                      const std::vector<Port>& ports) {
    const std::string file = FATHOM_TESTS_DIR "/shmem/topologies/" + machine + ".xml";
    const CpuSet cpus = empty_cpu_set();
    hwloc_bitmap_list_sscanf(cpus.get(), cpu_list);
    return nearest_ports(load_topology(file.c_str()).value(), cpus, ports);
}

Port infiniband(const char* name, double gigabits = 200) {
    return {name, gigabits, "InfiniBand"};
}

TEST_CASE("a task gets the NICs of its own socket") {
    const std::vector ports{infiniband("mlx5_0:1"), infiniband("mlx5_1:1"), infiniband("mlx5_2:1")};
    CHECK(choice_on("two-sockets", "1", ports) == "mlx5_0:1,mlx5_2:1");
    CHECK(choice_on("two-sockets", "2-3", ports) == "mlx5_1:1");
    CHECK(choice_on("two-sockets", "1-2", ports).empty());
}

TEST_CASE("a task's NUMA node comes before its socket, and that before the other socket") {
    const std::vector ports{infiniband("mlx5_0:1"), infiniband("mlx5_1:1"), infiniband("mlx5_2:1")};
    CHECK(choice_on("four-numa-nodes", "0", ports) == "mlx5_0:1");
    CHECK(choice_on("four-numa-nodes", "2-3", ports) == "mlx5_1:1");
    CHECK(choice_on("four-numa-nodes", "0-3", ports) == "mlx5_0:1,mlx5_1:1");
    CHECK(choice_on("four-numa-nodes", "4", ports) == "mlx5_2:1");
}

TEST_CASE("a slow, unknown or unlisted port is never the nearest") {
    CHECK(choice_on("two-sockets", "0",
                    {infiniband("mlx5_0:1"),
                     infiniband("mlx5_1:1"),
                     {"mlx5_2:1", 25, "Ethernet"},
                     infiniband("hfi1_0:1")}) == "mlx5_0:1");
    CHECK(choice_on("four-numa-nodes", "0", {infiniband("mlx5_1:1"), infiniband("mlx5_2:1")}) ==
          "mlx5_1:1");
}

TEST_CASE("UCX keeps the choice where tasks could end up on different networks") {
    CHECK(choice_on("two-sockets", "0", {infiniband("mlx5_0:1"), {"mlx5_1:1", 200, "Ethernet"}})
              .empty());
    CHECK(choice_on("two-sockets", "0", {infiniband("mlx5_0:1", 25), infiniband("mlx5_1:1")})
              .empty());
    CHECK(choice_on("two-sockets", "0", {}).empty());
}

} // namespace
} // namespace fathom::shmem
