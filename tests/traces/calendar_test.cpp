// The hour that comes twice when daylight saving ends.
#include "tests/traces/reading.hpp"

#include <ctime>

namespace fathom::test {
namespace {

// There, 02:00 to 03:00 came twice on 27 October 2024.
class CentralEurope {
public:
    CentralEurope() {
        if (const char* zone = std::getenv("TZ")) {
            before_ = zone;
        }
        ::setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
        ::tzset();
    }

    ~CentralEurope() {
        before_ ? ::setenv("TZ", before_->c_str(), 1) : ::unsetenv("TZ");
        ::tzset();
    }

    CentralEurope(const CentralEurope&) = delete;
    CentralEurope& operator=(const CentralEurope&) = delete;

private:
    std::optional<std::string> before_;
};

// "@" stands for the day.
Result<select::Trace> trace_of_that_night(std::string text) {
    const CentralEurope zone;
    for (auto place = text.find('@'); place != std::string::npos; place = text.find('@')) {
        text.replace(place, 1, "2024-10-27T");
    }
    return trace_of(text, pools("cpu=1"));
}

TEST_CASE("arrivals keep their order through the repeated hour") {
    CHECK(
        jobs_in(trace_of_that_night("job,submit,runtime,limit,cpu\n1,@01:50,5,9,1\n2,@02:40,5,9,1\n"
                                    "3,@02:10,5,9,1\n4,@02:50,5,9,1\n5,@03:00,5,9,1\n")) ==
        "1 +0 5/9 ? cpu=1;2 +3000 5/9 ? cpu=1;3 +4800 5/9 ? cpu=1;4 +7200 5/9 ? cpu=1;"
        "5 +7800 5/9 ? cpu=1;");
}

TEST_CASE("a row of sacct shows by its other times which of the two hours it means") {
    const auto trace = trace_of_that_night(R"(JobID|Submit|Start|End|Elapsed|Timelimit|NCPUS
1|@01:50:00|@02:30:00|@03:10:00|00:40:00|2:00:00|1
2|@02:40:00|@02:50:00|@02:05:00||2:00:00|1
3|@02:20:00|@02:20:00|@03:10:00|01:50:00|2:00:00|1
4|@02:45:00|@02:15:00|@02:16:00|00:01:00|2:00:00|1
)");
    CHECK(jobs_in(trace) == "1 +0 2400/7200 ? cpu=1;3 +1800 6600/7200 ? cpu=1;"
                            "2 +3000 900/7200 ? cpu=1;4 +3300 60/7200 ? cpu=1;");
    const auto& jobs = trace->workload.jobs;
    CHECK(trace->recorded_starts.at(0) - jobs[0].job.eligible == std::chrono::minutes(100));
    CHECK(trace->recorded_starts.at(3) - jobs[3].job.eligible == std::chrono::minutes(30));
}

} // namespace
} // namespace fathom::test
