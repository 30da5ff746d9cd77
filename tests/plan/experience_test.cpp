// Forecasts, their resistance to gaming, the derived wait bound, and the saved state.
#include "select/experience/experience.hpp"
#include "tests/plan/scenes.hpp"
#include "tests/support/mutate.hpp"

namespace fathom::select::test {
namespace {

Job day_job(UserId user, std::uint64_t kind = 0) {
    return {.limit = 24h, .demand = {{0, 4}}, .user = user, .kind = kind};
}

std::string version_one() {
    return read_file(FATHOM_TESTS_DIR "/plan/fixtures/experience-1", 1 << 16).value();
}

} // namespace

TEST_CASE("a forecast follows the user's jobs, above all those of the same name") {
    const auto policy = policy_named("plan");
    for (int round = 0; round < 12; ++round) {
        teach(*policy, day_job(1, 7), 10h, 1);
        teach(*policy, day_job(1, 8), 1h, 1);
    }
    teach(*policy, day_job(2), 20h, 32);
    CHECK(policy->predict(day_job(1, 7), 0s) > 7h);
    CHECK(policy->predict(day_job(1, 8), 0s) < 4h);
    CHECK(policy->predict(day_job(2), 0s) > 17h);
    CHECK(policy->predict(day_job(1, 8), 2h) > 9h);
    CHECK(policy->predict(day_job(2), 25h) == 24h);
}

TEST_CASE("a batch that outruns its forecast loses its credit before any of it ends") {
    const auto policy = policy_named("plan");
    teach(*policy, day_job(1), 1min, 32);
    CHECK(policy->predict(day_job(1), 0s) < 1h);
    Moment moment({{"cpu", 400}});
    for (int count = 0; count < 50; ++count) {
        moment.run(day_job(1), 13h);
    }
    moment.decided_by(*policy);
    CHECK(policy->predict(day_job(1), 0s) > 15h);
}

TEST_CASE("a run of tiny jobs before each long one buys no lasting advantage") {
    const auto policy = policy_named("plan", 1000h);
    teach(*policy, day_job(2), 8h, 32);
    for (int round = 0; round < 2; ++round) {
        teach(*policy, day_job(1), 1s, 200);
        teach(*policy, day_job(1), 23h, 1);
    }
    teach(*policy, day_job(1), 1s, 200);
    Moment moment({{"cpu", 4}});
    moment.queue(day_job(1));
    moment.queue(day_job(2));
    CHECK(moment.decided_by(*policy).starts == Indexes{1});
}

TEST_CASE("a false time limit makes no job look shorter") {
    const auto policy = policy_named("plan");
    teach(*policy, day_job(1), 10h, 32);
    const Seconds honest = policy->predict(day_job(1), 0s);
    for (const Seconds limit : {Seconds(24h + 1min), Seconds(100h), no_limit}) {
        Job job = day_job(1);
        job.limit = limit;
        CHECK(policy->predict(job, 0s) > 0.8 * honest);
    }
}

TEST_CASE("the wait bound follows the queue that has formed, on any time scale") {
    const Seconds unit = GENERATE(Seconds(1min), Seconds(1h));
    const Job job{.limit = unit, .demand = {{0, 1}}, .user = 1};
    Moment moment({{"cpu", 1}});
    Experience calm({});
    moment.queue(job);
    calm.observe(moment.snapshot());
    CHECK(calm.max_wait() < unit);

    Experience busy({});
    Experience set(5 * unit);
    for (int age = 1; age <= 100; ++age) {
        moment.queue(job, age * unit / 2);
    }
    busy.observe(moment.snapshot());
    set.observe(moment.snapshot());
    CHECK(busy.max_wait() > 70 * unit);
    CHECK(busy.max_wait() < 90 * unit);
    CHECK(set.max_wait() == 5 * unit);
}

TEST_CASE("one old job in a short queue does not stretch the wait bound") {
    Moment moment({{"cpu", 100}});
    moment.queue({.limit = 1h, .demand = {{0, 50}}}, 720h);
    Experience experience({});
    experience.observe(moment.snapshot());
    CHECK(experience.max_wait() < 3h);
}

TEST_CASE("what is learned is bounded, and the idlest users are forgotten first") {
    Experience experience({});
    for (UserId user = 0; user <= History::most_owners; ++user) {
        experience.learn(day_job(user), 1h);
    }
    for (int limit = 1; limit <= 1000; ++limit) {
        experience.learn({.limit = Seconds(limit), .user = 1}, 1s);
    }
    const std::string saved = experience.save();
    const auto count_of = [&](std::string_view text) {
        std::size_t count = 0;
        for (auto at = saved.find(text); at != std::string::npos; at = saved.find(text, at + 1)) {
            ++count;
        }
        return count;
    };
    CHECK(count_of(R"("id":0,)") == 0);
    CHECK(count_of(R"("id":2,)") == 1);
    CHECK(count_of(R"("id":)") == History::most_owners);
    CHECK(count_of(R"("runtime_s":)") == History::most_owners - 1 + History::most_runs);
}

TEST_CASE("a restarted policy predicts exactly as before") {
    const auto before = policy_named("plan");
    for (int index = 0; index < 500; ++index) {
        teach(*before, day_job(index % 3, index % 5), Seconds(index * index % 80'000), 1);
    }
    teach(*before, day_job(unknown_user), 1h, 3);
    const auto after = policy_named("plan");
    REQUIRE(after->load(before->save()));
    CHECK(after->save() == before->save());
    for (const UserId user : {0U, 2U, 9U, unknown_user}) {
        CHECK(after->predict(day_job(user, 1), 0s) == before->predict(day_job(user, 1), 0s));
    }
}

TEST_CASE("a state of version 1 opens") {
    Experience experience({});
    REQUIRE(experience.load(version_one()));
    CHECK(experience.max_wait() > 48h);
    CHECK(experience.predict(day_job(1000), 0s) < experience.predict(day_job(1001), 0s));
}

TEST_CASE("a damaged state is refused by name, and changes nothing") {
    Experience experience({});
    const std::string good = version_one();
    REQUIRE(experience.load(good));
    const std::string saved = experience.save();
    const auto refusal = [&](const std::string& text) {
        const Status loaded = experience.load(text);
        return loaded ? "" : loaded.error().message;
    };
    using fathom::test::contains;
    CHECK_THAT(refusal(""), contains("no fathom-experience"));
    CHECK_THAT(refusal(R"({"format":"fathom-experience","version":3})"), contains("version 3"));
    CHECK_THAT(refusal(good.substr(0, good.size() - 4)), contains("cut short"));
    CHECK_THAT(refusal("fathom-experience 1\nbound -1 1\nend\n"), contains("cannot be"));
    CHECK_THAT(refusal("fathom-experience 1\nrun 0 1 60 5\nend\n"), contains("line 2"));
    CHECK(experience.save() == saved);
}

TEST_CASE("a mutated state is refused, or predicts within the limit") {
    const std::string good = version_one();
    std::mt19937_64 random(1);
    int opened = 0;
    for (int round = 0; round < 3000; ++round) {
        Experience experience({});
        if (experience.load(fathom::test::mutated(good, random))) {
            ++opened;
            experience.learn(day_job(1000), 1h);
            const Seconds runtime = experience.predict(day_job(1000), 0s);
            REQUIRE((runtime > 0s && runtime <= 24h && experience.max_wait() > 0s));
        }
    }
    CHECK(opened > 0);
}

} // namespace fathom::select::test
