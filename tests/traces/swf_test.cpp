// The Standard Workload Format.
#include "tests/traces/reading.hpp"

namespace fathom::test {
namespace {

const std::string swf_sample = R"(; Computer: an example
; MaxNodes: 4
; MaxProcs: 16
  1  100  5  60.00  8 -1 -1  7  120  2048  1  3 1 -1 -1 -1 -1 -1
  2  110  0  300    4 -1 -1 -1  200    -1  0 -1 1 -1 -1 -1 -1 -1
; a remark between records
  3  120  0  0      4 -1 -1  4  200    -1  5  3 1 -1 -1 -1 -1 -1
  4  130  0  10    -1 -1 -1 -1  200    -1  1  3 1 -1 -1 -1 -1 -1
  5  140  0  10     4 -1 -1  4  200    -1  2  3 1 -1 -1 -1 -1 -1
)";

TEST_CASE("SWF takes the machine from its header, and requests before allocations") {
    const auto trace = trace_of(swf_sample, {});
    CHECK(jobs_in(trace) == "1 +0 60/120 3 cpu=7;2 +10 200/200 ? cpu=4;");
    CHECK(trace->workload.site.resources.at(0).capacity == 16);
    CHECK(trace->recorded_starts.at(0) == Timestamp(Seconds(105)));
    CHECK(counts_in(trace->skipped) ==
          "1 never ran, or ran for 0 s @7;1 processors not recorded @8;"
          "1 part of a job that another record sums up @9;");
}

TEST_CASE("a capacity overrides the SWF header, and memory counts for each processor") {
    const auto trace = trace_of(swf_sample, pools("cpu=32,mem=1G"));
    CHECK_THAT(jobs_in(trace), contains("cpu=7 mem=14;"));
    CHECK(trace->workload.site.resources.at(0).capacity == 32);
}

TEST_CASE("MetaCentrum's dialect gives memory in bytes for the whole job") {
    const auto trace = trace_of("7 1400000000 9 50 4 1 1024 4 3600 2147483648 1 12 1 1 -1 1 1 1 "
                                "{5,5,6,6} q_1d 2:ppn=2:brno\n",
                                pools("cpu=8,mem=4G"));
    CHECK(jobs_in(trace) == "7 +0 50/3600 12 cpu=4 mem=2048;");
}

TEST_CASE("a broken SWF record names its line") {
    CHECK_THAT(jobs_in(trace_of(swf_sample + "6 150 0 10 4\n", {})),
               contains("trace:10: an SWF record has 18 fields, and this has 5"));
    CHECK_THAT(jobs_in(trace_of(swf_sample + "6 x 0 1 4 1 1 4 9 1 1 3 1 1 1 1 1 1\n", {})),
               contains("trace:10: field 2 is 'x'"));
}

TEST_CASE("a mutated SWF file is read or refused") {
    check_survives_mutation(swf_sample, pools("mem=1G"));
}

} // namespace
} // namespace fathom::test
