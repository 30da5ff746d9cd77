// Dumps from sacct -P.
#include "tests/traces/reading.hpp"

namespace fathom::test {
namespace {

// As Slurm 22.05 printed it, for jobs with a bar and a line break in their names among others.
std::string real_dump() {
    return sample("slurm-22.05.txt");
}

Result<select::Trace> dump_of(const std::string& text) {
    return trace_of(text, pools("cpu=64,mem=1T"));
}

TEST_CASE("a real dump gives its finished jobs, and counts the rest") {
    const auto trace = trace_of(real_dump(), pools("cpu=4,license/power=10"));
    CHECK(jobs_in(trace) == "1 +0 2/300 root cpu=2 power=3;2 +0 2/31536000 root cpu=2;"
                            "4+0 +1 1/31536000 root cpu=1;4+1 +1 1/31536000 root cpu=1;"
                            "3_1 +1 1/86400 root cpu=1;3_2 +1 1/86400 root cpu=1;"
                            "3_3 +1 1/86400 root cpu=1;");
    CHECK(counts_in(trace->skipped) ==
          "9 step of a job @3;1 never ran, or ran for 0 s @11;1 still running @19;");
    CHECK(trace->ignored == std::vector<std::string>{"mem", "node"});
}

TEST_CASE("any set and order of sacct's columns gives the same job") {
    // NOLINTBEGIN(bugprone-suspicious-missing-comma): long files are wrapped
    const std::string text = GENERATE(values<std::string>({
        "JobID|Submit|Elapsed|Timelimit|AllocTRES\n7|2024-01-05T10:00:00|01:00:00|1-00:00:00|cpu=8,"
        "mem=16G,node=2\n",
        "TimelimitRaw|End|Start|Submit|NCPUS|NNodes|ReqMem|JobIDRaw|\n1440|9600|6000|5000|8|2|8Gn|"
        "7|\n",
        "jobid|submit|elapsedraw|timelimit|alloccpus|reqmem\n7|5000|3600|1-00:00:00|8|2048Mc\n",
        "JobID,Submit,ReqTRES,Elapsed,Timelimit\n7,5000,billing=8,cpu=8,mem=16G,01:00:00,1-00:00:"
        "00\n",
        "JobID,Submit,AllocTRES,Elapsed,Timelimit\n7,5000,\"cpu=8,mem=16G\",01:00:00,1-00:00:00\n",
        "$ sacct "
        "-P\nAllocTRES|Constraints|Elapsed|JobID|Submit|SubmitLine|Timelimit\ncpu=8,mem=16G|a|b|01:"
        "00:00|7|5000|sbatch -C a|b|1-00:00:00\n",
    }));
    // NOLINTEND(bugprone-suspicious-missing-comma)
    CHECK(jobs_in(dump_of(text)) == "7 +0 3600/86400 ? cpu=8 mem=16384;");
}

TEST_CASE("a job arrives when it becomes eligible, and one that never ran is skipped") {
    const auto trace = dump_of(R"(JobID|Submit|Eligible|Start|End|Timelimit|State|AllocTRES
1|100|100|100|200|10:00|COMPLETED|cpu=1,mem=1G
2|110|200|230|300|Partition_Limit|FAILED|cpu=1,mem=1G
3|120|120|None|130|10:00|CANCELLED by 5|
4|120|120|130|130|10:00|CANCELLED by 5|
5_[1-9%2]|120|Unknown|Unknown|Unknown|10:00|PENDING|
6|120|12
JobID|Submit|Eligible|Start|End|Timelimit|State|AllocTRES
1|100|100|100|200|10:00|COMPLETED|cpu=1,mem=1G
)");
    CHECK(jobs_in(trace) == "1 +0 100/600 ? cpu=1 mem=1024;2 +100 70/600 ? cpu=1 mem=1024;");
    CHECK(counts_in(trace->skipped) == "3 never ran @4;1 not a whole row @7;1 listed before @9;");
}

TEST_CASE("a job that ran takes its resources from the first column that tells them") {
    const auto trace =
        dump_of(R"(JobID|Submit|Start|Elapsed|Timelimit|AllocTRES|ReqTRES|AllocCPUS|ReqCPUS
1|0|0|1:00|9:00|cpu=1,mem=1|cpu=9|9|9
2|0|0|1:00|9:00||cpu=2|9|9
3|0|Unknown|1:00|9:00|billing=9||3|9
4|0|0|1:00|9:00|||0|4
5|0|0|1:00|9:00||||
6|0|0|0:00|9:00||cpu=2|0|2
)");
    CHECK(jobs_in(trace) == "1 +0 60/540 ? cpu=1 mem=1;2 +0 60/540 ? cpu=2;3 +0 60/540 ? cpu=3;"
                            "4 +0 60/540 ? cpu=4;");
    CHECK(counts_in(trace->skipped) == "1 resources not recorded @6;1 never ran @7;");
}

TEST_CASE("each run of a requeued job is replayed once") {
    const std::string dump = "JobID|Submit|Start|End|Timelimit|State|AllocTRES\n"
                             "1|0|0|30|9:00|PREEMPTED|cpu=1,mem=1\n"
                             "1|30|200|300|9:00|COMPLETED|cpu=1,mem=1\n";
    const auto trace = dump_of(dump + dump);
    CHECK(jobs_in(trace) == "1 +0 30/540 ? cpu=1 mem=1;1 +30 100/540 ? cpu=1 mem=1;");
    CHECK_THAT(counts_in(trace->adjusted), contains("1 another run of a requeued job"));
    CHECK(counts_in(trace->skipped) == "2 listed before @5;");
}

TEST_CASE("a job that two long dumps both list is replayed once") {
    std::string dump = "JobID|Submit|Elapsed|Timelimit|AllocTRES\n";
    for (int job = 0; job < 500; ++job) {
        dump += fmt::format("{}|7|1:00|2:00|cpu=1,mem=1\n", job);
    }
    CHECK(dump_of(dump + dump)->workload.jobs.size() == 500);
}

TEST_CASE("a log for XDMoD needs no header, in the columns of any of its releases") {
    const auto [qos, resources] = GENERATE(table<std::string, std::string>({
        {"high|", "cpu=1,mem=1G|cpu=8,mem=16G"},
        {"", "cpu=1,mem=1G|cpu=8,mem=16G"},
        {"", "gpu:1|cpu=1,mem=1G|cpu=8,mem=16G"},
        {"", "gpu:1|cpu=8,mem=16G"},
        {"", "|"},
    }));
    const auto trace =
        dump_of("7_1|8|c|p|" + qos +
                "chem|g|5|u|6|2024-01-05T10:00:00|2024-01-05T10:00:00|"
                "2024-01-05T10:00:00|2024-01-05T11:00:00|01:00:00|0:0|COMPLETED|2|8|8|8Gn|" +
                resources + "|1-00:00:00|n[1-2]|left|right\n");
    CHECK(jobs_in(trace) == "7_1 +0 3600/86400 u cpu=8 mem=16384;");
    CHECK(trace->workload.site.associations.back().account == "chem");
    CHECK(trace->workload.site.qos.size() == (qos.empty() ? 0 : 1));
    CHECK(trace->workload.jobs[0].job.eligible == Timestamp(Seconds(1'704'448'800)));
}

TEST_CASE("numbers that SLURM_TIME_FORMAT made are not taken for seconds") {
    const auto [start, end] = GENERATE(table<int, int>(
        {{20250301, 20250301}, {2025030109, 2025030110}, {250301, 250301}, {930, 1030}}));
    std::string dump = "JobID|Submit|Start|End|Elapsed|Timelimit|AllocTRES\n";
    for (int job = 0; job < (start > 20'000'000 ? 1 : 10); ++job) {
        dump += fmt::format("{0}|{1}|{1}|{2}|1:00:00|2:00:00|cpu=1,mem=1\n", job, start, end);
    }
    CHECK_THAT(jobs_in(dump_of(dump)), contains("without SLURM_TIME_FORMAT"));
}

TEST_CASE("a dump that cannot be replayed says how to make one that can") {
    CHECK_THAT(jobs_in(dump_of("JobID|JobName|Partition|Account|AllocCPUS|State|ExitCode\n")),
               contains("no column Submit. Make it with: sacct -aDXP"));
    CHECK_THAT(jobs_in(dump_of("JobID           JobName\n------------ ----------\n")),
               contains("run sacct with -P"));
    CHECK_THAT(
        jobs_in(dump_of("JobID|Submit|Elapsed|Timelimit|NCPUS\n1|Ystday 10:00|1:00|2:00|1\n")),
        contains("SLURM_TIME_FORMAT"));
}

TEST_CASE("a mutated dump is read or refused") {
    check_survives_mutation(real_dump(), pools("cpu=4,mem=8G"));
}

} // namespace
} // namespace fathom::test
