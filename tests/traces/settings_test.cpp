// The cluster-wide settings of a slurm.conf, and --set.
#include "common/settings.hpp"
#include "tests/traces/reading.hpp"

namespace fathom::test {
namespace {

using namespace std::chrono_literals;

const std::string one_node = "NodeName=n CPUs=4 RealMemory=4096 Gres=gpu:1\n";

TEST_CASE("Slurm's defaults hold for nodes, and not for pools alone") {
    const select::Site nodes = site_of(one_node).value();
    CHECK(nodes.scheduler.bf_window == 24h);
    CHECK_FALSE(nodes.scheduler.bf_licenses);
    CHECK_FALSE(nodes.enforces_limits);
    CHECK(nodes.unmodelled.empty());

    const select::Site alone = pools("cpu=4");
    CHECK_FALSE(alone.scheduler.bf_window);
    CHECK(alone.scheduler.bf_licenses);
    CHECK(alone.enforces_limits);

    const auto both = select::read_site({.settings = {one_node}, .capacity = "bb=7"});
    CHECK(both->scheduler.bf_window == 24h);
    CHECK(both->scheduler.bf_licenses);
    CHECK(site_of(one_node + "AccountingStorageEnforce=qos,Safe")->enforces_limits);
}

TEST_CASE("every setting of priorities is read") {
    const select::PrioritySettings priority = site_of(one_node + R"(
PriorityWeightAge=1 PriorityWeightAssoc=2
PriorityWeightFairShare=3
PriorityWeightJobSize=4
PriorityWeightPartition=5
PriorityWeightQOS=6
PriorityWeightTRES=CPU=10,Mem=2048G,GRES/gpu=30
PriorityMaxAge=1-12
PriorityDecayHalfLife=0
PriorityCalcPeriod=00:01:30
PriorityUsageResetPeriod=weekly
PriorityFavorSmall=YES
FairShareDampeningFactor=5
PriorityFlags=DEPTH_OBLIVIOUS,max_tres,NO_NORMAL_QOS,INCR_ONLY,SMALL_RELATIVE_TO_TIME
)")
                                                  ->priority;
    CHECK(std::vector{priority.age_weight, priority.association_weight, priority.fair_share_weight,
                      priority.size_weight, priority.partition_weight, priority.qos_weight,
                      priority.dampening} == std::vector<double>{1, 2, 3, 4, 5, 6, 5});
    CHECK(priority.tres_weights == std::vector<double>{10, 30, 2, 0}); // cpu, gpu, mem, node
    CHECK(std::vector{priority.max_age, priority.half_life, priority.period,
                      priority.reset_period} == std::vector<Seconds>{36h, 0s, 2min, 168h});
    CHECK((priority.favors_small && priority.is_depth_oblivious && priority.bills_largest &&
           priority.only_increases && priority.is_small_relative_to_time &&
           priority.normalizes_tres));
    CHECK_FALSE((priority.is_fair_tree || priority.normalizes_qos));
    CHECK_FALSE(site_of(one_node + "PriorityType=priority/basic")->priority.is_multifactor);
}

TEST_CASE("every modelled word of SchedulerParameters is read") {
    const select::Site site = site_of(one_node + R"(PartitionName=p Nodes=n
PreemptType=preempt/qos
PreemptMode=CANCEL
SchedulerParameters=default_queue_depth=1,partition_job_depth=2,bf_max_job_test=3,\
bf_max_job_user=4,bf_max_job_part=5,bf_max_job_assoc=6,bf_max_job_start=7,\
bf_job_part_count_reserve=8,bf_min_prio_reserve=9,sched_interval=10,BF_Interval=11,\
bf_resolution=12,bf_min_age_reserve=13,bf_window=14,bf_licenses,assoc_limit_stop,\
preempt_youngest_first,fathom_partitions=p
)")
                                  .value();
    const select::SchedulerSettings& read = site.scheduler;
    CHECK(std::vector<std::size_t>{read.default_queue_depth, read.partition_job_depth,
                                   read.bf_max_job_test, read.bf_max_job_user, read.bf_max_job_part,
                                   read.bf_max_job_assoc, read.bf_max_job_start,
                                   read.bf_job_part_count_reserve, read.bf_min_prio_reserve} ==
          std::vector<std::size_t>{1, 2, 3, 4, 5, 6, 7, 8, 9});
    CHECK(std::vector{read.sched_interval, read.bf_interval, read.bf_resolution,
                      read.bf_min_age_reserve} == std::vector{10s, 11s, 12s, 13s});
    CHECK(read.bf_window == 14min);
    CHECK((read.backfills && read.bf_licenses && read.assoc_limit_stop));
    CHECK(site.preemption.type == select::PreemptType::qos);
    CHECK(site.preemption.mode == select::PreemptMode::cancel);
    CHECK(site.preemption.youngest_first);
    CHECK(site.managed == std::vector<std::string>{"p"});
    CHECK(site.unmodelled.empty());
    for (const char* line : {"SchedulerType=sched/builtin", "SchedulerParameters=bf_interval=-1"}) {
        CHECK_FALSE(site_of(one_node + line)->scheduler.backfills);
    }
}

TEST_CASE("the last line that sets a key holds, and --set comes last") {
    const auto site = site_of(one_node + "PriorityWeightAge=1\nTopologyPlugin=topology/tree\n"
                                         "SchedulerParameters=bf_licenses\nLicenses=a:1",
                              {"priorityweightage=2", "PRIORITYWEIGHTAGE = 3", "Licenses=b:2",
                               "TopologyPlugin=topology/none", "SchedulerParameters=bf_window=5"});
    CHECK(site->priority.age_weight == 3);
    CHECK(site->resources.back().name == "b");
    CHECK(site->resources.size() == 5);
    CHECK_FALSE(site->scheduler.bf_licenses);
    CHECK(site->unmodelled.empty());
}

TEST_CASE("a mistake in --set is named") {
    const auto [setting, cause] = GENERATE(table<std::string, std::string>({
        {"PriorityWieghtAge=1", "no key 'PriorityWieghtAge'"},
        {"PriorityWeightAge", "cannot read 'PriorityWeightAge'"},
        {"PriorityWeightAge=1,000", "PriorityWeightAge is '1,000'"},
        {"PriorityCalcPeriod=0", "a minute or more"},
        {"PriorityType=priority/best", "one of priority/multifactor"},
        {"PriorityFlags=NO_FAIRTREE", "'NO_FAIRTREE'"},
        {"PriorityWeightTRES=cpu", "a list of weights"},
        {"AccountingStorageEnforce=limit", "'limit'"},
        {"PreemptType=preempt/qos", "without PreemptMode"},
        {"PreemptMode=requeue", "without a PreemptType"},
        {"PriorityWeightAge=1 bf_window=60", "belongs in SchedulerParameters="},
        {"bf_window=1-0", "from 1 to 43200"},
        {"fathom_max_wiat=60", "fathom_max_wiat is not a setting"},
        {"fathom_mode=off", "changes nothing here"},
        {"QOS=long MaxJob=1", "any of Priority"},
        {"QOS=long", "changes nothing"},
        {"QOS=long MaxJobs=1", "AccountingStorageEnforce=limits"},
        {"User=ada Fairshare=2", "no association"},
        {"SchedulerParameters=bf_windwo=60", "no key 'bf_windwo' in SchedulerParameters"},
        {"SchedulerParameters=bf_window=1-0", "from 1 to 43200"},
        {"SchedulerParameters=fathom_max_wait=soon", "fathom_max_wait takes"},
        {"SchedulerParameters=fathom_partitions=gpu", "names 'gpu'"},
        {"NodeName=n Wieght=2", "no key 'Wieght' of nodes"},
        {"PartitionName=p PriorityTier=70000", "from 0 to 65535"},
        {" ", "takes a line of slurm.conf"},
    }));
    CHECK_THAT(site_of(one_node, {setting}).error().message, contains(cause) && contains("--set"));
}

TEST_CASE("a word of SchedulerParameters by itself leaves the others as they are") {
    const auto site =
        site_of(one_node + "PartitionName=a Nodes=n\nPartitionName=b\nSchedulerParameters="
                           "bf_window=60,bf_interval=9,of_a_later_slurm=1,fathom_partitions=a,b",
                {"bf_window=5", "BF_WINDOW=120 fathom_max_wait=30,bf_licenses"});
    CHECK(site.value().scheduler.bf_window == 2h);
    CHECK(site->scheduler.bf_interval == 9s);
    CHECK(site->scheduler.bf_licenses);
    CHECK(site->managed == std::vector<std::string>{"a", "b"});
    CHECK(parse_settings(site->scheduler_parameters).settings.max_wait == 30min);
    CHECK(unmodelled_in(site) == "the unknown key 'of_a_later_slurm' in SchedulerParameters");
}

TEST_CASE("--set adds nodes to a partition, and takes others out of service") {
    const auto site = site_of("NodeName=n[1-3] CPUs=1\nPartitionName=a Nodes=n[1-3]",
                              {"NodeName=new[1-2] CPUs=1", "PartitionName=a Nodes+=new1",
                               "PartitionName=a PriorityTier=2", "NodeName=n2 State=DOWN"});
    CHECK(site.value().partitions.at(0).nodes == std::vector<select::NodeIndex>{0, 1, 2});
    CHECK(unmodelled_in(site) == "the nodes that are in no partition (1)");
}

TEST_CASE("--set changes a QOS, an account, or each association of a user") {
    const auto site = select::read_site(
        {.settings = {"qos=Long MaxJobs=2", "Account=a Fairshare=7", "User=ada MaxJobs=3"},
         .capacity = "cpu=9",
         .dumps = {file_with("dump", "Name|Priority|MaxJobsPU\nlong|5|8\n"
                                     "Cluster|Account|User|Share|MaxJobs\nc|a||2|\nc|a|ada|4|9\n"
                                     "c|a|bob|1|9\nc|b|ada|1|\n")}});
    CHECK(site.value().qos.at(0).each_user.jobs == 2);
    CHECK(site->qos.at(0).priority == 5);
    std::string tree;
    for (const select::Association& own : site->associations) {
        tree += fmt::format("{}/{} {} {};", own.account, own.user, own.shares.value_or(0),
                            own.own.jobs.value_or(0));
    }
    CHECK(tree == "root/ 1 0;a/ 7 0;b/ 1 0;a/ada 4 3;a/bob 1 9;b/ada 1 3;");
}

TEST_CASE("what bears on scheduling and is not modelled is named, and nothing else") {
    const auto site = site_of(one_node + R"(SlurmdPort=1
SlurmctldHost=head(10.0.0.1)
TopologyPlugin=topology/tree
SuspendTime=600
OverTimeLimit=0
OfALaterSlurm=1
PreemptType=preempt/partition_prio
PreemptMode=SUSPEND,GANG
PriorityFlags=ACCRUE_ALWAYS
SchedulerParameters=bf_continue,enable_user_top,bf_window=50000
DownNodes=n State=DRAIN Reason=fan
PartitionName=p Nodes=n OverSubscribe=FORCE:4 GraceTime=60 MaxTime=INFINITE State=UP Hidden=YES
)");
    CHECK(unmodelled_in(site) ==
          "DownNodes;GraceTime of partitions;OverSubscribe of partitions;PreemptMode=GANG;"
          "PreemptMode=SUSPEND;PriorityFlags=ACCRUE_ALWAYS;SuspendTime;TopologyPlugin;bf_continue;"
          "bf_window='50000', which is out of range;the unknown key 'OfALaterSlurm'");
    CHECK(site->scheduler.bf_window == 24h);
    CHECK(site->preemption.mode == select::PreemptMode::off);
}

} // namespace
} // namespace fathom::test
