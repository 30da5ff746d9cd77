// Times and job ids as users type them, and their text in each output.
#include "common/escape.hpp"
#include "common/spool/admin_comments.hpp"
#include "tests/reports/samples.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/mutate.hpp"
#include "tools/sfathom/report/selection.hpp"
#include "tools/sfathom/report/times.hpp"
#include "tools/wording/wording.hpp"

namespace fathom::test {

TEST_CASE("sacct's spellings of a time are read in the local zone") {
    ::setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    ::tzset();
    const std::pair<const char*, const char*> spellings[] = {
        {"2026-01-05", "2026-01-05T00:00:00"},
        {"2025-07-05T08:30", "2025-07-05T08:30:00"},
        {"2026-01-05 08:30:15", "2026-01-05T08:30:15"},
        {"01/05", "2026-01-05T00:00:00"},
        {"12/24", "2025-12-24T00:00:00"},
        {"1/5/25-18:00", "2025-01-05T18:00:00"},
        {"01.05.25", "2025-01-05T00:00:00"},
        {"0105", "2026-01-05T00:00:00"},
        {"010525", "2025-01-05T00:00:00"},
        {"9:15", "2026-03-02T09:15:00"},
        {"09:15PM", "2026-03-02T21:15:00"},
        {"12:05 am", "2026-03-02T00:05:00"},
        {"Today", "2026-03-02T00:00:00"},
        {"midnight", "2026-03-02T00:00:00"},
        {"yesterday noon", "2026-03-01T12:00:00"},
        {"teatime", "2026-03-02T16:00:00"},
        {"now", "2026-03-02T13:00:00"},
        {"now-90", "2026-03-02T12:58:30"},
        {"NOW-2days", "2026-02-28T13:00:00"},
        {"now+1week", "2026-03-09T13:00:00"}};
    for (const auto& [typed, meant] : spellings) {
        CAPTURE(typed);
        CHECK(report::parse_time(typed, noon).map(report::format_time).value_or("") == meant);
    }
    for (const char* typed : {"", "soon", "2026-02-30", "13/01", "25:00", "now-", "now-2ages",
                              "2026-01-05x", "01/05 02/06"}) {
        CAPTURE(typed);
        CHECK_FALSE(report::parse_time(typed, noon));
    }
}

TEST_CASE("a time before which records are removed can mean only one thing") {
    ::setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    ::tzset();
    for (const char* clear :
         {"2026-01-05", "2026/01/05", "2026-01-05T08:30", "2026-01-05 08:30:15", "now", "today",
          "Yesterday", "now-90days", "NOW-90d", "now-3min", "now-2 weeks", "uts1700000000"}) {
        CAPTURE(clear);
        CHECK(report::parse_cutoff(clear, noon).value() == report::parse_time(clear, noon).value());
    }
    for (const char* doubtful : {"",
                                 "90",
                                 "now-90",
                                 "now-90 ",
                                 "now-3m",
                                 "now-3M",
                                 "now-3 m",
                                 "now-3mo",
                                 "now-1y",
                                 "now-days",
                                 "now-1.5days",
                                 "01/05",
                                 "0105",
                                 "2025",
                                 "1201",
                                 "010525",
                                 "01/05/25",
                                 "01.05.25",
                                 "01.05.2025",
                                 "25-01-05",
                                 "12:00",
                                 "midnight",
                                 "noon",
                                 "2026-01",
                                 "2026-01-05-02:00",
                                 "2026-01-05T08:30Z",
                                 "2026-02-30",
                                 "2025-10-26T02:30"}) {
        CAPTURE(doubtful);
        CHECK_FALSE(report::parse_cutoff(doubtful, noon));
    }
}

TEST_CASE("job ids are read as sacct and squeue print them") {
    const auto patterns = report::parse_job_patterns("7,8.batch,9_[1-3,5%2].0,10+1").value();
    REQUIRE(patterns.size() == 4);
    CHECK(patterns[1].step_id == batch_step);
    CHECK(patterns[2].matches({.array_job_id = 9, .array_task_id = 5}));
    CHECK_FALSE(patterns[2].matches({.array_job_id = 9, .array_task_id = 4}));
    CHECK(patterns[3].het_offset == 1);
    for (const char* typed : {"", "x", "7.", "7_", "7_[1", "7+", "0", "99999999999"}) {
        CAPTURE(typed);
        CHECK_FALSE(report::parse_job_patterns(typed));
    }
}

TEST_CASE("tasks with a stride match those that ran, and the record of those that wait") {
    const auto odd = report::parse_job_patterns("9_[1-7:2%4]").value().at(0);
    CHECK(odd.matches({.array_job_id = 9, .array_task_id = 7}));
    CHECK_FALSE(odd.matches({.array_job_id = 9, .array_task_id = 4}));
    CHECK(odd.matches({.array_job_id = 9, .array_tasks = "2,4-5%4"}));
    CHECK_FALSE(odd.matches({.array_job_id = 9, .array_tasks = "2,6,8-20"}));
    CHECK_FALSE(report::parse_job_patterns("9_[1-7:0]"));
}

TEST_CASE("a list of jobs keeps each item's tasks with its step") {
    const report::JobList list(
        report::parse_job_patterns("9_30,9_[1-20],9_4,9_25.0,9_26.batch,7.1").value());
    const auto task = [](std::uint32_t id) {
        return JobFacts{.array_job_id = 9, .array_task_id = id};
    };
    CHECK((list.shows(task(12), std::nullopt) && list.shows(task(30), 0)));
    CHECK((list.names(task(25)) && list.shows(task(25), 0)));
    CHECK_FALSE((list.shows(task(25), std::nullopt) || list.shows(task(25), batch_step)));
    CHECK_FALSE(list.names(task(21)));
    CHECK((list.shows({.key = {7}}, 1) && !list.shows({.key = {7}}, 0)));
}

TEST_CASE("no spelling crashes a parser or gets a control character past an escape") {
    std::mt19937_64 random(4);
    std::string escaped;
    for (int round = 0; round < 3000; ++round) {
        std::ignore = report::parse_time(
            mutated(round % 2 == 0 ? "2026-01-05T08:30:15" : "now-2days", random), noon);
        const std::string text = mutated("7,8.batch,9_[1-3,5%2].0,10+1", random);
        std::ignore = report::parse_job_patterns(text);
        escaped += escape_terminal(text) + escape_html(text);
    }
    CHECK(std::ranges::none_of(
        escaped, [](unsigned char byte) { return byte < ' ' || byte == 0x7f || byte == 0xff; }));
}

TEST_CASE("text stays text") {
    CHECK(escape_terminal("é\n\033[0m\xc2\x9b") == R"(é\n\x1b[0m\xc2\x9b)");
    CHECK(escape_html("<a href='x'>&") == "&#60;a href=&#39;x&#39;&#62;&#38;");
    CHECK(escape_csv(" =1+1") == "' =1+1");
    CHECK(escape_csv("say \"a,b\"") == R"("say ""a,b""")");
    CHECK(is_safe_comment("fathom:variance=1.5,node=a-1"));
    CHECK_FALSE(is_safe_comment("fathom:node=a'; drop"));
}

} // namespace fathom::test
