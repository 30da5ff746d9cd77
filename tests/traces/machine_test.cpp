// The machine in a slurm.conf, and traces replayed on its nodes.
#include "tests/traces/reading.hpp"

namespace fathom::test {
namespace {

const std::string machine_conf = R"(PartitionName=DEFAULT Nodes=ALL
PartitionName=all
PartitionName=gpu Nodes=fast
NodeSet=fast Feature=a100
NodeName=DEFAULT Sockets=2 CoresPerSocket=4 RealMemory=1000
NodeName=cpu[1-2] ThreadsPerCore=2 MemSpecLimit=100
NodeName=gpu1 CPUs=4 Feature=a100,ib Gres=gpu:a100:2(S:0),gpu:t4:1,bw:lustre:no_consume:4G
NodeName=later[1-9] State=FUTURE
Licenses=power:650,matlab
)";

Result<select::Machine> machine_of(std::string_view conf) {
    return select::read_machine(file_with("slurm.conf", conf));
}

TEST_CASE("a slurm.conf gives nodes, partitions, GRES and licenses") {
    const select::Machine machine = machine_of(machine_conf).value();
    std::string totals;
    for (const select::Resource& resource : machine.resources) {
        totals += fmt::format("{}={} ", resource.name, resource.capacity);
    }
    CHECK(totals == "cpu=36 mem=2800 node=3 gpu=3 gpu:a100=2 gpu:t4=1 power=650 matlab=1 ");
    CHECK(machine.partitions.at(0).nodes == std::vector<select::NodeIndex>{0, 1, 2});
    CHECK(machine.partitions.at(1).nodes == std::vector<select::NodeIndex>{2});
}

TEST_CASE("memory is no resource where Slurm does not count it") {
    CHECK_FALSE(machine_of(machine_conf + "SelectTypeParameters=CR_Core\n")->find("mem"));
}

TEST_CASE("a job shares its nodes if it counts CPUs, and takes them whole if not") {
    const auto trace = trace_of("job,submit,runtime,limit,partition,cpu,node,gpu\n"
                                "1,0,5,9,gpu,2,1,1\n2,0,5,9,gone,,2,\n3,0,5,9,gpu,5,1,\n",
                                machine_of(machine_conf).value());
    CHECK(jobs_in(trace) == "1 +0 5/9 ? cpu=2 gpu=1;2 +0 5/9 ? node=2;");
    CHECK(counts_in(trace->skipped) == "1 fits on no nodes of its partition @4;");
    CHECK(trace->workload.jobs[0].job.nodes == 1);
    CHECK(trace->workload.jobs[0].job.partition == 1);
    CHECK(trace->workload.jobs[1].job.partition == select::any_partition);
    CHECK(trace->workload.nodes.at(2).capacity == select::Amounts{4, 1, 3});
}

TEST_CASE("a faulty slurm.conf names its line") {
    const auto [conf, cause] = GENERATE(table<std::string, std::string>({
        {"NodeName=a CPUs=many", "slurm.conf:1: CPUs is 'many'"},
        {"NodeName=a CPUs 4", "slurm.conf:1: cannot read 'CPUs'"},
        {"NodeName=a\nNodeName=a", "slurm.conf:2: node 'a' is defined twice"},
        {"NodeName=a\nPartitionName=p Nodes=b", "slurm.conf:2: no NodeName line defines 'b'"},
        {"NodeName=a[1-200001]", "past the limit of 200000 nodes"},
        {"ClusterName=c", "has no NodeName line"},
    }));
    CHECK_THAT(machine_of(conf).error().message, contains(cause));
}

TEST_CASE("a mutated slurm.conf is read or refused") {
    auto random = seeded(1);
    int accepted = 0;
    for (int round = 0; round < 800; ++round) {
        if (const auto machine = machine_of(mutated(machine_conf, random))) {
            ++accepted;
            REQUIRE(std::ranges::all_of(machine->resources, [](const select::Resource& resource) {
                return resource.capacity >= 0;
            }));
        }
    }
    CHECK(accepted > 50);
}

} // namespace
} // namespace fathom::test
