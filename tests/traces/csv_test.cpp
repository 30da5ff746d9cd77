// The plain CSV, and what all formats share.
#include "select/text/lines.hpp"
#include "tests/traces/reading.hpp"

namespace fathom::test {
namespace {

const std::string csv_header = "job,submit,runtime,limit,user,cpu,mem\n";

std::string csv_jobs(const std::string& text, const std::string& capacity = "cpu=8,mem=4G") {
    return jobs_in(trace_of(text, pools(capacity)));
}

TEST_CASE("a CSV file gives the same jobs however it was saved") {
    // NOLINTBEGIN(bugprone-suspicious-missing-comma): long files are wrapped
    const std::string text = GENERATE(values<std::string>({
        "job,submit,runtime,limit,user,cpu,mem\n1,0,50,60,user1,2,1024\n2,30,90,120,,8,0\n",
        "\xEF\xBB\xBFjob,submit,runtime,limit,user,cpu,mem\r\n1,0,50,60,user1,2,1024\r\n2,30,90,"
        "120,,"
        "8,0",
        "job,submit,runtime,limit,user,cpu,mem\r1,0,50,60,user1,2,1024\r2,30,90,120,,8,0\r",
        "Our jobs\n;;;\nJob;Submit;Run "
        "time;Limit;User;CPUs;Memory\n1;0;50;60;user1;2;1G\n;;;\n\n2;30;90;120;;8;\n",
        "cpu\tmem\tuser\tlimit\truntime\tsubmit\tjob\n8\t0\t\t120\t90\t30\t2\n2\t1024\tuser1\t60\t5"
        "0"
        "\t0\t1\n",
        "job,submit,runtime,limit,user,cpu,mem,note\n\"1\",0.0,49.6,60,\"user1\",2,1024,\"a,"
        "\n\"\"b\"\"\"\n2,30,90,120,,8,0,\n",
        "job,submit,runtime,limit,user,cpu,mem\n1,2024-05-01T09:59:45,00:00:50,1:00,user1,2,"
        "1024\n2,"
        "2024/05/01 10:00:15,90,00:02:00,,8,0\n",
    }));
    // NOLINTEND(bugprone-suspicious-missing-comma)
    CHECK(csv_jobs(text) == "1 +0 50/60 user1 cpu=2 mem=1024;2 +30 90/120 ? cpu=8;");
}

TEST_CASE("a date is read in each spelling that leaves no doubt") {
    const std::string date = GENERATE("2024-10-01 10:00:15", "01.10.2024 10:00:15",
                                      "1 OCT 2024 10:00:15", "\"October 1, 2024 10:00:15\"");
    CHECK(csv_jobs(csv_header + "1,2024-10-01T09:59:45,5,9,a,1,0\n2," + date + ",5,9,a,1,0\n") ==
          "1 +0 5/9 a cpu=1;2 +30 5/9 a cpu=1;");
}

TEST_CASE("a date that could mean two times is refused") {
    CHECK_THAT(csv_jobs(csv_header + "1,01/10/2024 10:00:15,5,9,a,1,0\n"), contains("YYYY-MM-DD"));
    CHECK_THAT(csv_jobs(csv_header + "1,45717,5,9,a,1,0\n2,45717.25,5,9,a,1,0\n"),
               contains("a spreadsheet's days"));
    CHECK(csv_jobs(csv_header + "1,17,5,9,a,1,0\n2,45717.25,5,9,a,1,0\n") ==
          "1 +0 5/9 a cpu=1;2 +45700 5/9 a cpu=1;");
}

TEST_CASE("a value that cannot be read names its line and column") {
    CHECK_THAT(csv_jobs(csv_header + "1,0,5,9,a,1,1\n2,0,soon,9,a,1,1\n"),
               contains("trace:3: column 'runtime' holds 'soon'"));
    CHECK_THAT(csv_jobs(csv_header + "1,0,später\x1b,9,a,1,1\n"), contains("'später\\x1b'"));
    CHECK_THAT(csv_jobs(csv_header + "1,0,5,9,a,-1,1\n"), contains("column 'cpu' holds '-1'"));
    CHECK_THAT(csv_jobs(csv_header + "1,0,5,9,a,1\n"), contains("column 'mem' holds ''"));
    CHECK_THAT(csv_jobs(csv_header + "1,0,5,000,9,a,1,1\n"), contains("this row has 8"));
    CHECK_THAT(csv_jobs(csv_header + "1,0,5,9,\"a,1,1\n"), contains("quote on line 2"));
    CHECK_THAT(csv_jobs("job;submit;runtime;limit;cpu\n1;0;3.600;7200;1\n", "cpu=1"),
               contains("thousands separator"));
    CHECK_THAT(csv_jobs("job,submit,runtime,cpu\n"), contains("no column 'limit'"));
}

TEST_CASE("a job's first need is the first resource of the capacity") {
    CHECK(csv_jobs(csv_header + "1,0,5,9,a,1,2\n", "mem=9,cpu=8") == "1 +0 5/9 a mem=2 cpu=1;");
}

TEST_CASE("nice may have a sign or be left out") {
    const std::string header = "job,submit,runtime,limit,cpu,nice\n";
    const auto jobs =
        trace_of(header + "1,0,5,9,1,-7\n2,0,5,9,1,\n", pools("cpu=1"))->workload.jobs;
    CHECK(jobs.at(0).nice == -7);
    CHECK(jobs.at(1).nice == 0);
    CHECK_THAT(csv_jobs(header + "1,0,5,9,1,very\n", "cpu=1"), contains("column 'nice'"));
}

TEST_CASE("the columns of NREL's logs are read, and text is no resource") {
    const auto trace = trace_of(
        "job_id,user,wallclock_req,nodes_req,processors_req,gpus_req,mem_req,submit_time,"
        "start_time,end_time,run_time,state,work_dir\n"
        "5,u,600.0,2,8,0,0.0,2019-01-01 08:00:00,2019-01-01 08:00:07,2019-01-01 08:01:07,60.0,"
        "COMPLETED,here\n",
        pools("node=4,cpu=16"));
    CHECK(jobs_in(trace) == "5 +0 60/600 u node=2 cpu=8;");
    CHECK(trace->ignored == std::vector<std::string>{"gpu", "mem"});
    CHECK(trace->recorded_starts.at(0) - trace->workload.jobs[0].job.eligible == Seconds(7));
}

TEST_CASE("the capacity must match the trace") {
    const std::string text = csv_header + "1,0,5,9,a,1,1\n";
    CHECK_THAT(csv_jobs(text, ""), contains("--capacity with an amount for some of 'cpu', 'mem'"));
    CHECK_THAT(csv_jobs(text, "cpu=1,gpu=2"), contains("--capacity names 'gpu'"));
    CHECK(trace_of(text, pools("cpu=1"))->ignored == std::vector<std::string>{"mem"});
    for (const char* bad : {"cpu", "cpu=0", "cpu=-1", "=3", "cpu=1,CPUs=2", "cpu=9999P"}) {
        CHECK_FALSE(select::read_site({.capacity = bad}));
    }
}

TEST_CASE("jobs that are left out or changed are counted") {
    const auto trace =
        trace_of(csv_header + "1,0,70,60,a,1,1\n2,1,5,9,a,9,1\n3,2,5,,a,1,1\n4,3,5,500,a,1,1\n",
                 pools("cpu=8"));
    CHECK(jobs_in(trace) == "1 +0 60/60 a cpu=1;3 +2 5/500 a cpu=1;4 +3 5/500 a cpu=1;");
    CHECK(counts_in(trace->skipped) == "1 larger than the machine @3;");
    CHECK(trace->adjusted.size() == 2);
}

TEST_CASE("arrivals scale from the first one") {
    auto trace = trace_of(csv_header + "1,100,5,9,a,1,1\n2,160,5,9,a,1,1\n", pools("cpu=8"));
    scale_arrivals(*trace, 2);
    CHECK(trace->workload.jobs[0].job.eligible == Timestamp(Seconds(100)));
    CHECK(trace->workload.jobs[1].job.eligible == Timestamp(Seconds(130)));
}

TEST_CASE("what is no trace is refused with its cause") {
    CHECK_THAT(csv_jobs(""), contains("is empty"));
    CHECK_THAT(csv_jobs(csv_header), contains("no job to replay"));
    CHECK_THAT(csv_jobs("Dear admin,\nmy job waits.\n"), contains("neither SWF"));
    CHECK_THAT(csv_jobs(std::string("\xFF\xFEj\0o\0b\0", 8)), contains("not UTF-8"));
    CHECK_THAT(csv_jobs(csv_header + std::string(2 * select::Lines::longest_line, 'x')),
               contains("trace:2: the line is past the limit"));
}

TEST_CASE("rows are whole where they cross the reader's blocks") {
    std::string text = csv_header;
    for (int job = 0; job < 10'000; ++job) {
        text += fmt::format("{0},{0},5,9,a,1,1\n", job);
    }
    const auto jobs = trace_of(text, pools("cpu=8"))->workload.jobs;
    CHECK(jobs.size() == 10'000);
    CHECK(std::ranges::all_of(jobs, [](const select::PastJob& past) {
        return past.name == std::to_string(past.job.id);
    }));
}

TEST_CASE("a mutated CSV file is read or refused") {
    check_survives_mutation(
        csv_header +
            "1,0,50,60,user1,2,1G\n\"2\",2024-05-01T09:59:45,1:30,120,,8,0\n3,4,5,6,user2,1,1\n",
        pools("cpu=8,mem=4G"));
}

} // namespace
} // namespace fathom::test
