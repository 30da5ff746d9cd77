// The fathom_* settings.
#include "common/settings.hpp"
#include "tests/support/catch.hpp"

using namespace fathom;
using namespace std::chrono_literals;

TEST_CASE("without settings Fathom advises and changes no order") {
    const auto parsed = parse_settings("bf_licenses,bf_interval=1");
    CHECK(parsed.problems.empty());
    CHECK(parsed.settings.mode == Mode::advise);
    CHECK(parsed.settings.policy == "plan");
    CHECK(parsed.settings.board_sharing == BoardSharing::user);
    CHECK_FALSE(parsed.settings.retention);
}

TEST_CASE("every default is a value that its setting takes") {
    for (const Setting& setting : setting_table()) {
        Settings settings;
        CHECK(setting.apply(settings, setting.default_value));
    }
}

TEST_CASE("settings are read in any letter case, among Slurm's own") {
    const auto parsed = parse_settings(
        "defer,Fathom_Mode=ON,fathom_partitions=gpu:Debug,fathom_max_wait=2-0,fathom_store=/Data");
    CHECK(parsed.problems.empty());
    CHECK(parsed.settings.mode == Mode::on);
    CHECK(parsed.settings.partitions == std::vector<std::string>{"gpu", "Debug"});
    CHECK(parsed.settings.max_wait == 48h);
    CHECK(parsed.settings.store == "/Data");
}

TEST_CASE("partitions may be listed with commas, as Slurm's own are") {
    using Names = std::vector<std::string>;
    const auto names_in = [](std::string_view words) {
        return parse_settings(words).settings.partitions;
    };
    CHECK(names_in("fathom_partitions=cpu,gpu_long,a:b,fathom_mode=on,x") ==
          Names{"cpu", "gpu_long", "a", "b"});
    CHECK(names_in("fathom_partitions=cpu,bf_continue,x") == Names{"cpu"});
    CHECK(names_in("fathom_partitions=,enable_user_top").empty());
}

TEST_CASE("a bad setting is named and leaves stock scheduling") {
    const std::string bad = GENERATE(
        "fathom_policy=fast", "fathom_max_wait=0", "fathom_store=here", "fathom_mod=on",
        "fathom_retention=soon", "defer;fathom_mode=off", "fathom_store=/data fathom_user=fathom");
    const auto parsed = parse_settings("fathom_mode=on," + bad);
    REQUIRE(parsed.problems.size() == 1);
    CHECK_THAT(parsed.problems[0], test::contains(bad.substr(0, bad.find('='))));
    CHECK(parsed.settings.mode == Mode::off);
}

TEST_CASE("a period of retention counts only if it can mean one thing") {
    const auto settings_with = [](const std::string& value) {
        const auto parsed = parse_settings("fathom_retention=" + value);
        CHECK(parsed.problems.empty());
        return parsed.settings;
    };
    for (const char* clear : {"90-0", "90days", "90D", "2160:00:00", "89-24:00"}) {
        CHECK(settings_with(clear).retention == 90 * 24h);
    }
    for (const char* doubtful :
         {"90", "24:00", "90-0,fathom_retention=9-0", "forever,Fathom_Retention=9-0"}) {
        CHECK_FALSE(settings_with(doubtful).retention);
        CHECK_FALSE(settings_with(doubtful).retention_doubt.empty());
    }
    CHECK(parse_settings("fathom_retention=3m").problems.size() == 1);
}
