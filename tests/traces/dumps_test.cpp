// What sacctmgr, sshare and scontrol print. The samples are of one cluster under Slurm 22.05.
#include "tests/traces/reading.hpp"

namespace fathom::test {
namespace {

Result<select::Site> site_with(const std::vector<std::string>& dumps,
                               const std::string& setting = "ClusterName=c") {
    select::SiteSources sources{
        .settings = {"NodeName=node[1-2] CPUs=2 RealMemory=4096", "PartitionName=main Nodes=ALL",
                     "PartitionName=other Nodes=ALL", "Licenses=power:10", setting}};
    for (const std::string& dump : dumps) {
        sources.dumps.push_back(file_with(fmt::format("dump{}", sources.dumps.size()), dump));
    }
    return read_site(sources);
}

std::string cap_text(std::string_view label, const select::Cap& cap, const select::Site& site) {
    std::string text = cap.jobs ? fmt::format(" {}.jobs={}", label, *cap.jobs) : "";
    text += cap.nodes ? fmt::format(" {}.nodes={}", label, *cap.nodes) : "";
    for (const auto& [resource, amount] : cap.amounts) {
        text += fmt::format(" {}.{}={}", label, site.resources.at(resource).name, amount);
    }
    return text;
}

std::string path_of(const select::Site& site, std::uint32_t index) {
    const select::Association& own = site.associations.at(index);
    return (own.parent == select::none ? "" : path_of(site, own.parent) + "/") +
           (own.user.empty() ? own.account : own.user) + (own.partition.empty() ? "" : "@") +
           own.partition;
}

std::string tree_of(const Result<select::Site>& site) {
    if (!site) {
        return site.error().message;
    }
    std::string text;
    for (std::uint32_t index = 0; index < site->associations.size(); ++index) {
        const select::Association& own = site->associations[index];
        text += fmt::format("{} {} p{}{}{}{}\n", path_of(*site, index),
                            own.shares ? std::to_string(*own.shares) : "parent", own.priority,
                            cap_text("grp", own.group, *site), cap_text("own", own.own, *site),
                            cap_text("job", own.each_job, *site));
    }
    return text;
}

const std::string real_tree = R"(root 1 p0 own.jobs=50
root/arts 10 p0 own.jobs=50
root/root 1 p0 own.jobs=50
root/science 30 p7 grp.cpu=4 grp.mem=6144 own.jobs=5 job.nodes=2 job.cpu=3
root/arts/user1 1 p0 own.jobs=50
root/arts/user3 parent p0 own.jobs=50
root/science/physics parent p7 grp.jobs=3 own.jobs=5 job.nodes=2 job.cpu=3 job.mem=1024
root/science/user2@main 1 p9 own.jobs=1 job.nodes=2 job.cpu=3
root/science/physics/user1 2 p7 own.jobs=5 job.nodes=2 job.cpu=3 job.mem=1024
)";

TEST_CASE("each kind of dump gives the same tree, with its limits inherited") {
    const std::string listed = sample("show-assoc.txt");
    const std::string shares = sample("sshare.txt");
    const auto dumps = GENERATE_REF(values<std::vector<std::string>>({
        {sample("sacctmgr-dump.cfg")},
        {sample("show-assoc-tree.txt")},
        {shares, listed},
        {"$ sacctmgr -P show assoc\n" + listed + "$ sshare -aP\n" + shares},
        {listed, sample("sacctmgr-dump.cfg"), shares},
    }));
    const auto site = site_with(dumps);
    CHECK(tree_of(site) == real_tree);
    CHECK_THAT(unmodelled_in(site),
               Catch::Matchers::StartsWith("GrpTRESMins of associations;MaxSubmit"));
}

TEST_CASE("a list of associations that does not show the tree says so") {
    const auto site = site_with({sample("show-assoc.txt")});
    CHECK_THAT(tree_of(site), contains("root/physics/user1 2"));
    CHECK_THAT(unmodelled_in(site), contains("which account is below which"));
}

TEST_CASE("a colon in a flat dump may be part of a value") {
    const auto site = site_with({"sacctmgr: Account - 'a':Description='x:Fairshare=9':"
                                 "GrpTRES=gres/gpu:a100=2,cpu=1:MaxWall=01:00:00:Fairshare=4\n"},
                                "NodeName=node1 Gres=gpu:a100:4");
    CHECK(tree_of(site) == "root 1 p0\nroot/a 4 p0 grp.cpu=1 grp.gpu:a100=2\n");
}

TEST_CASE("sshare gives the usage, also of a user with an association in each partition") {
    const auto site = site_with({"Account|User|Partition|Share\na|u|main|1\na|u|other|1\n",
                                 "Account|User|RawShares|RawUsage\nroot|||70\n a||5|70\n"
                                 "  a|u|1|30\n  a|u|1|40\n"});
    CHECK(tree_of(site) == "root 1 p0\nroot/a 5 p0\nroot/a/u@main 1 p0\nroot/a/u@other 1 p0\n");
    CHECK(site->associations.at(2).usage == 30);
    CHECK(site->associations.at(3).usage == 40);
}

TEST_CASE("of several clusters, the one that slurm.conf names is read") {
    const std::string dump = "Cluster|Account|User|Share\none|a||2\ntwo|a||3.0\n";
    CHECK(tree_of(site_with({dump}, "ClusterName=Two")) == "root 1 p0\nroot/a 3 p0\n");
    CHECK_THAT(tree_of(site_with({dump})), contains("--set ClusterName="));
}

TEST_CASE("QOS have their priority, factor, prey, flags and limits") {
    const auto site = site_with({sample("show-qos.txt")}, "PartitionName=main QOS=Urgent");
    const select::Qos& scavenger = site->qos.at(1);
    const select::Qos& urgent = site->qos.at(2);
    CHECK(scavenger.usage_factor == 0.25);
    CHECK(scavenger.preempt_mode == select::PreemptMode::requeue);
    CHECK((scavenger.no_reserve && urgent.overrides_partition));
    CHECK(cap_text("user", scavenger.each_user, *site) == " user.cpu=2 user.mem=2048");
    CHECK(urgent.priority == 100);
    CHECK(urgent.preempts == std::vector<std::uint32_t>{1});
    CHECK_FALSE(urgent.preempt_mode);
    CHECK(cap_text("grp", urgent.group, *site) + cap_text("account", urgent.each_account, *site) +
              cap_text("user", urgent.each_user, *site) + cap_text("job", urgent.each_job, *site) ==
          " grp.jobs=2 grp.nodes=1 grp.cpu=3 account.jobs=2 account.cpu=4 user.jobs=1 job.power=4");
    CHECK(site->partitions.at(0).qos == 2);
    CHECK(unmodelled_in(site) == "GraceTime of QOS;MaxSubmitPU of QOS;MaxWall of QOS");
    CHECK(unmodelled_in(site_with({"Name|MaxTRESPerUser\nq|billing=9\n"})) ==
          "MaxTRESPU on 'billing'");
}

TEST_CASE("reservations of whole nodes are read, and the others named") {
    const auto site = site_with({sample("show-reservation.txt")});
    REQUIRE(site->reservations.size() == 2);
    CHECK(site->reservations[0].name == "course");
    CHECK(site->reservations[0].nodes == std::vector<select::NodeIndex>{0});
    CHECK(site->reservations[0].end - site->reservations[0].start == std::chrono::hours(1));
    CHECK(site->reservations[1].nodes.size() == 2);
    CHECK_THAT(unmodelled_in(site),
               contains("Flags=DAILY") && contains("'cores'") && contains("'lic'"));
    CHECK(site_with({"No reservations in the system\n"})->reservations.empty());
}

TEST_CASE("a faulty dump names its line and cause") {
    const auto [dump, cause] = GENERATE(table<std::string, std::string>({
        {"JobID|User|Account|QOS\n1|u|a|q\n", "is not the output of sacctmgr dump"},
        {"   Cluster    Account\n---------- ----------\n", "dump0:2: these columns are padded"},
        {"Account|User|Share\na||many\n", "dump0:2: Share is 'many'"},
        {"Account|User|Share|GrpTRES\na||1\n", "dump0:2: the header has 4 columns"},
        {"Account|User|Share\n", "with header and rows"},
        {"Account|User|Share\n|u|1\n", "dump0:2: the association has no account"},
        {"Name|GrpTRES\nq|cpu=4,mem=1G+\n", "dump0:2: GrpTRES is"},
        {"Account|User|ParentName\na||b\nb||a\n", "below itself"},
        {"ReservationName=r StartTime=Tomorr EndTime=Wed\n", "dump0:1: a reservation takes"},
        {"ReservationName=r StartTime=5 EndTime=9 Nodes=x\n", "no NodeName line defines 'x'"},
    }));
    CHECK_THAT(tree_of(site_with({dump})), contains(cause));
}

// For each job: its association and QOS.
std::string places_in(const Result<select::Trace>& trace) {
    const select::Site& site = trace.value().workload.site;
    std::string text;
    for (const select::PastJob& past : trace->workload.jobs) {
        text += fmt::format("{} {};", path_of(site, past.association),
                            past.qos == select::none ? "-" : site.qos.at(past.qos).name);
    }
    return text;
}

const std::string account_header = "job,submit,runtime,limit,cpu,user,account,qos,partition\n";

TEST_CASE("without dumps, accounts and users have equal shares") {
    const auto trace = trace_of(account_header + "1,0,5,9,1,u,a,High,\n2,0,5,9,1,u,b,,\n"
                                                 "3,0,5,9,1,,A,,\n4,0,5,9,1,v,,,\n",
                                pools("cpu=4"));
    CHECK(places_in(trace) == "root/a/u high;root/b/u -;root/a/(unknown) -;root/v/v -;");
    CHECK(trace->workload.jobs.at(2).job.user == select::unknown_user);
    CHECK(trace->adjusted.empty());
}

TEST_CASE("a job finds its association and QOS as in Slurm, and new ones are counted") {
    const auto site = site_with({sample("sacctmgr-dump.cfg"), sample("show-qos.txt")});
    const auto trace =
        trace_of(account_header + "1,0,5,9,1,user1,,,main\n2,0,5,9,1,user1,Arts,,main\n"
                                  "3,0,5,9,1,user2,science,urgent,main\n"
                                  "4,0,5,9,1,gone,science,old,main\n",
                 site.value());
    CHECK(places_in(trace) == "root/science/physics/user1 normal;root/arts/user1 scavenger;"
                              "root/science/user2@main urgent;root/science/gone old;");
    CHECK(trace->workload.site.associations.back().own.jobs == 5);
    CHECK(counts_in(trace->adjusted) ==
          "1 association not in the dumps, so given one share @5;"
          "1 QOS not in the dumps, so without priority or limits @5;");
}

TEST_CASE("a job that a limit would hold for ever is skipped, if limits are enforced") {
    const auto jobs = [](const std::string& setting) {
        return trace_of(account_header + "1,0,5,9,3,user1,physics,,\n2,0,5,9,4,user1,physics,,\n",
                        site_with({sample("sacctmgr-dump.cfg")}, setting).value());
    };
    CHECK(jobs("AccountingStorageEnforce=associations")->skipped.empty());
    CHECK(counts_in(jobs("AccountingStorageEnforce=limits")->skipped) ==
          "1 past a limit of its QOS or association all by itself @3;");
}

TEST_CASE("a job runs in the reservation that had its name at the time") {
    auto trace = trace_of("job,submit,runtime,limit,cpu,reservation\n"
                          "1,0,5,9,1,r\n2,250,5,9,1,r\n3,900,5,9,1,r\n",
                          site_with({"ReservationName=r StartTime=100 EndTime=200 Nodes=node1\n"
                                     "ReservationName=r StartTime=300 EndTime=400 Nodes=node2\n"})
                              .value());
    const auto& jobs = trace.value().workload.jobs;
    CHECK(std::vector{jobs.at(0).reservation, jobs.at(1).reservation, jobs.at(2).reservation} ==
          std::vector<std::uint32_t>{0, 1, select::none});
    CHECK(counts_in(trace->adjusted) == "3 partition not recorded, so free to use any node @2;"
                                        "1 reservation not in the dumps, so run outside it @4;");
    scale_arrivals(*trace, 2);
    CHECK(trace->workload.site.reservations.at(1).start == Timestamp(Seconds(150)));
    CHECK(trace->workload.site.reservations.at(1).end == Timestamp(Seconds(250)));
}

TEST_CASE("a mutated dump of a site is read or refused") {
    const std::string dump = sample(GENERATE("sacctmgr-dump.cfg", "show-assoc-tree.txt",
                                             "show-qos.txt", "sshare.txt", "show-reservation.txt"));
    auto random = seeded(1);
    int accepted = 0;
    for (int round = 0; round < 150; ++round) {
        if (const auto site = site_with({mutated(dump, random)})) {
            ++accepted;
            for (std::uint32_t index = 1; index < site->associations.size(); ++index) {
                REQUIRE(site->associations[index].parent < index);
            }
        }
    }
    CHECK(accepted > 10);
}

} // namespace
} // namespace fathom::test
