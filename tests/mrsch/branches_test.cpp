// The branches that training follows from a choice, in the simulated Slurm.
#include "select/experience/forecaster.hpp"
#include "select/mrsch/branches.hpp"
#include "select/mrsch/training.hpp"
#include "tests/support/catch.hpp"

#include <cmath>
#include <map>

namespace fathom::select::mrsch {
namespace {

using namespace std::chrono_literals;

// An agent that learns nothing, and that may branch before each pass or at each choice.
struct Trunk final : Policy {
    void decide(const Snapshot& current, Decision& decision) override {
        snapshot = &current;
        if (before_pass) {
            before_pass();
        }
        agent.decide(current, knowledge, decision, {}, coach);
    }

    Network network;
    Agent agent{network};
    Forecaster forecaster;
    Knowledge knowledge{
        [this](const Job& job) -> const Forecast& { return forecaster.forecast(job); }, 1000h};
    const Snapshot* snapshot = nullptr;
    std::function<void()> before_pass;
    Coach coach;
};

PastJob& add_job(Workload& workload, Seconds arrival, Seconds runtime, Demand demand) {
    const Job job{.id = workload.jobs.size(),
                  .eligible = Timestamp(1h + arrival),
                  .limit = runtime,
                  .demand = std::move(demand)};
    return workload.jobs.emplace_back(PastJob{job, runtime});
}

// Eight nodes, half of which have a feature, and one QOS that preempts the other.
Workload busy_site() {
    Workload workload{
        .site = {.resources = {{"cpu", 8}},
                 .nodes = std::vector<Node>(8, {.capacity = {1}}),
                 .qos = {{.name = "low"}, {.name = "high", .priority = 1, .preempts = {0}}},
                 .priority = {.age_weight = 100, .qos_weight = 1000},
                 .preemption = {PreemptType::qos, PreemptMode::requeue}},
        .constraints = {{0, 1, 2, 3}}};
    for (int index = 0; index < 200; ++index) {
        PastJob& past = add_job(workload, 431s * index, 200s + 1s * (index * 977 % 2500),
                                {{0, 1 + index * 3 % 4}});
        past.qos = index % 5 == 0 ? 1 : 0;
    }
    return workload;
}

TEST_CASE("a branch under the same policy is what really follows, and disturbs nothing") {
    const Workload workload = busy_site();
    Trunk same;
    const simulation::History history = simulation::replay(workload, same).value();
    REQUIRE(!history.preemptions.empty());

    Trunk trunk;
    simulation::Brancher brancher;
    std::size_t passes = 0;
    std::size_t branches = 0;
    trunk.before_pass = [&] {
        if (++passes % 25 != 0) {
            return;
        }
        ++branches;
        std::map<JobId, Timestamp> starts;
        brancher(same, Timestamp(1000h), [&](const simulation::Spell& spell) {
            for (const RunningJob& running : spell.running) {
                starts[running.job->id] = running.start;
            }
        });
        CHECK(starts.contains(workload.jobs.size() - 1));
        CHECK(std::ranges::all_of(starts, [&](const auto& start) {
            return history.starts[start.first] == start.second;
        }));
    };
    CHECK(simulation::replay_branching(workload, trunk, brancher).value().starts == history.starts);
    CHECK(branches >= 5);
}

TEST_CASE("the future of a choice is measured in the planner's pools, and follows that choice") {
    // The license comes first among the site's resources, and nobody asks for it.
    Workload workload{
        .site = {.resources = {{"idle", 5}, {"cpu", 4}}, .nodes = {{.capacity = {0, 4}}}}};
    add_job(workload, 0s, 100h, {{1, 1}});
    add_job(workload, 1min, 100h, {{1, 3}});
    add_job(workload, 1min, 100h, {{1, 2}});

    Trunk trunk;
    simulation::Brancher brancher;
    std::vector<Example> examples;
    trunk.coach = [&](const Window& window, std::size_t best) {
        const Fork fork{
            workload, *trunk.snapshot, trunk.knowledge, trunk.agent.taken(), trunk.agent.scale(),
            window,   brancher};
        examples.push_back(follow_branches(fork, std::array<std::size_t, 2>{0, 1}, trunk.network));
        return best;
    };
    REQUIRE(simulation::replay_branching(workload, trunk, brancher));
    REQUIRE(!examples.empty());

    // At the first offset: the use of the CPUs rises by the chosen job's, and the other one waits.
    const std::vector<Future>& futures = examples.front().futures;
    const auto utilisation = [](const Future& future) {
        return *std::ranges::max_element(std::span(future).first(slots)) / utilisation_gain;
    };
    CHECK(utilisation(futures[0]) == Approx(0.75));
    CHECK(utilisation(futures[1]) == Approx(0.5));
    CHECK(futures[0][slots] == Approx(-1 / std::sqrt(2.0 + 4)));
}

TEST_CASE("training takes stretches of a history with their nodes, constraints and preemption") {
    Workload history = busy_site();
    for (std::size_t index = 0; index < history.jobs.size(); index += 7) {
        history.jobs[index].constraint = 0;
    }
    const Network before(1);
    const Course course{.episodes = episodes_from(history), .length = 2, .seed = 1, .rate = 1e-3F};
    const Network after = train(before, course).value();
    CHECK(!std::ranges::equal(before.weights(), after.weights()));
}

} // namespace
} // namespace fathom::select::mrsch
