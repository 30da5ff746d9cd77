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

using Nodes = std::vector<select::NodeIndex>;

std::string totals_in(const Result<select::Site>& site) {
    std::string totals;
    for (const select::Resource& resource : site.value().resources) {
        totals += fmt::format("{}={} ", resource.name, resource.capacity);
    }
    return totals;
}

TEST_CASE("a slurm.conf gives nodes, partitions, GRES and licenses") {
    const auto site = site_of(machine_conf);
    CHECK(totals_in(site) ==
          "cpu=36 mem=2800 node=3 gpu=3 gpu:a100=2 gpu:t4=1 power=650 matlab=1 ");
    CHECK(site->partitions.at(0).nodes == Nodes{0, 1, 2});
    CHECK(site->partitions.at(1).nodes == Nodes{2});
    CHECK(site->nodes.at(2).features == std::vector<std::string>{"a100", "ib"});
    CHECK(totals_in(site_of("NodeName=n Gres=bw:a:2(S:0,1),bw:a:2(S:2)")) ==
          "cpu=1 bw=4 bw:a=4 node=1 ");
}

TEST_CASE("memory is no resource where Slurm does not count it") {
    CHECK_THAT(totals_in(site_of(machine_conf + "SelectTypeParameters=CR_Core\n")),
               !contains("mem"));
}

TEST_CASE("jobs do not get the cores that are kept for the system") {
    const auto [pairs, cpus] = GENERATE(table<std::string, int>({
        {"CoreSpecCount=2", 12},
        {"CPUs=8 CoreSpecCount=2", 6},
        {"CpuSpecList=0-2,1,15", 10},
    }));
    const auto site = site_of("NodeName=n Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 " + pairs);
    CHECK(site.value().resources.at(0).capacity == cpus);
}

TEST_CASE("a partition has its nodes by feature, and its settings") {
    const auto site = site_of(
        machine_conf + "PartitionName=p Nodes=cpu1,feature{ib} Priority=3 Default=yes "
                       "PreemptMode=off Shared=EXCLUSIVE TRESBillingWeights=\"CPU=1.0,Mem=0.5G\"");
    const select::Partition& partition = site.value().partitions.at(2);
    CHECK(partition.nodes == Nodes{0, 2});
    CHECK((partition.tier == 3 && partition.job_factor == 3 && partition.is_exclusive));
    CHECK(partition.preempt_mode == select::PreemptMode::off);
    CHECK(partition.billing.at(0) == 1);
    CHECK(partition.billing.at(1) == 0.5 / 1024);
    CHECK(site->default_partition == 2);
    CHECK(site_of(machine_conf + "SelectType=select/linear")->partitions.at(0).is_exclusive);
}

TEST_CASE("a partition whose weights are all 0 is free") {
    const auto site = site_of("NodeName=n\nPartitionName=p Nodes=n TRESBillingWeights=cpu=0");
    CHECK(site.value().partitions.at(0).billing == std::vector<double>{0, 0});
}

TEST_CASE("--set adds nodes and partitions, and amends those that there are") {
    const auto site = site_of(
        machine_conf + "PartitionName=last Default=YES",
        {"nodename=cpu[2-3] CPUs=2 Weight=7", "PartitionName=gpu PriorityTier=9 Default=YES"});
    CHECK_THAT(totals_in(site), contains("cpu=24 mem=3800 node=4 "));
    CHECK(site->nodes.at(0).weight == 1);
    CHECK(site->nodes.at(1).weight == 7);
    CHECK(site->partitions.at(0).nodes.size() == 4);
    CHECK(site->partitions.at(1).nodes == Nodes{2});
    CHECK(site->partitions.at(1).tier == 9);
    CHECK(site->default_partition == 1);
}

TEST_CASE("an Include is found beside the file that names it") {
    const Scratch folder;
    std::filesystem::create_directory(folder.path() / "parts");
    folder.write("parts/all.conf", "Include nodes.conf");
    folder.write("parts/nodes.conf", "NodeName=n[1-2]");
    CHECK(totals_in(select::read_site({folder.write("slurm.conf", "Include parts/all.conf")})) ==
          "cpu=2 node=2 ");
}

TEST_CASE("a job shares its nodes if it counts CPUs, and takes them whole if not") {
    const auto trace = trace_of("job,submit,runtime,limit,partition,gpu,node,cpu\n"
                                "1,0,5,9,gpu,1,1,2\n2,0,5,9,gone,,2,\n3,0,5,9,gpu,,1,5\n",
                                site_of(machine_conf).value());
    CHECK(jobs_in(trace) == "1 +0 5/9 ? cpu=2 gpu=1;2 +0 5/9 ? node=2;");
    CHECK(counts_in(trace->skipped) == "1 fits on no nodes of its partition @4;");
    CHECK(trace->workload.jobs[0].nodes == 1);
    CHECK(trace->workload.jobs[0].partition == 1);
    CHECK(trace->workload.jobs[1].partition == select::none);
}

TEST_CASE("a trace without partitions goes to the default one only if that has every node") {
    const auto partition = [](const std::string& usual, const std::string& column) {
        const auto site = site_of(machine_conf, {"PartitionName=" + usual + " Default=YES"});
        return trace_of("job,submit,runtime,limit,cpu," + column + "\n1,0,5,9,1,\n", site.value())
            ->workload.jobs.at(0)
            .partition;
    };
    CHECK(partition("all", "") == 0);
    CHECK(partition("gpu", "") == select::none);
    CHECK(partition("gpu", "partition") == 1);
}

TEST_CASE("a constraint stands for the nodes that meet it") {
    const auto [constraint, nodes] = GENERATE(table<std::string, Nodes>({
        {"a", {0, 1}},
        {"a&b", {1}},
        {"a,b", {1}},
        {"b|c", {1, 2, 3}},
        {"a&b|c", {1, 3}},
        {"a&(b|c)", {1}},
        {"[a*1&c*1]", {0, 1, 3}},
    }));
    const auto site = site_of("NodeName=n0 Features=a\nNodeName=n1 Features=a,b\n"
                              "NodeName=n2 Features=b\nNodeName=n3 Features=c\n");
    const auto trace = trace_of("JobID|Submit|Elapsed|Timelimit|Constraints|NCPUS\n"
                                "1|0|1:00|2:00|" +
                                    constraint + "|1\n2|0|1:00|2:00|a&c|1\n",
                                site.value());
    REQUIRE(trace.value().workload.jobs.size() == 1);
    CHECK(trace->workload.constraints.at(trace->workload.jobs[0].constraint) == nodes);
    CHECK(trace->skipped.size() == 1);
}

TEST_CASE("a GPU that is shared out as shards is not there a second time") {
    const std::string kind = GENERATE("shard", "mps");
    const auto site = site_of("NodeName=n CPUs=9 Gres=gpu:2," + kind + ":8\n");
    const auto trace = trace_of("job,submit,runtime,limit,cpu,gpu," + kind +
                                    "\n1,0,50,50,1,1,0\n"
                                    "2,0,50,50,1,0,1\n3,0,50,50,1,0,3\n4,0,50,50,1,0,1\n",
                                site.value());
    const auto starts = simulation::replay_easy(trace.value().workload).value().starts;
    CHECK(starts.at(2) == Timestamp(Seconds(0)));
    CHECK(starts.at(3) == Timestamp(Seconds(50)));
}

TEST_CASE("a faulty slurm.conf names its line") {
    const auto [conf, cause] = GENERATE(table<std::string, std::string>({
        {"NodeName=a CPUs=many", "slurm.conf:1: CPUs is 'many'"},
        {"NodeName=a CPUs 4", "slurm.conf:1: cannot read 'CPUs'"},
        {"NodeName=a\nNodeName=a", "slurm.conf:2: node 'a' is defined twice"},
        {"NodeName=a\nPartitionName=p Nodes=b", "slurm.conf:2: no NodeName line defines 'b'"},
        {"NodeName=a[1-200001]", "past the limit of 200000 nodes"},
        {"NodeName=a CPUs=2 CpuSpecList=2", "slurm.conf:1: CpuSpecList is '2'"},
        {"ClusterName=c", "has no NodeName line"},
    }));
    CHECK_THAT(site_of(conf).error().message, contains(cause));
}

TEST_CASE("a mutated slurm.conf is read or refused") {
    auto random = seeded(1);
    int accepted = 0;
    for (int round = 0; round < 800; ++round) {
        if (const auto machine = site_of(mutated(machine_conf, random))) {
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
