// plan_decisions POLICY JOBS: times the planner with so many jobs pending and as many running, of
// 2,000 users under fair share. Prints the milliseconds of a decision, those of explaining it, and
// the process's peak megabytes. No two pending jobs are alike, and at each pass every priority has
// changed and every forecast is made anew: the worst case.
#include "common/text.hpp"
#include "select/live/planner.hpp"

#include <sys/resource.h>

#include <random>

namespace {

using namespace fathom;
using namespace fathom::live;
using namespace std::chrono_literals;
using Stopwatch = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr Timestamp today{1'700'000'000s};
constexpr int passes = 9;
constexpr std::uint32_t users = 2000;
constexpr std::uint32_t accounts = 500;
constexpr std::uint32_t jobs_on_a_node = 10;
constexpr Kind gpu_kind = 3;

class Site {
public:
    explicit Site(std::uint32_t jobs) : jobs_(jobs) {
        view.now = today;
        describe_machine();
        describe_shares();
        for (std::uint32_t id = 0; id < 50'000; ++id) {
            JobView& ended = add_request(id, view.ended);
            ended.start = today - 50h;
            ended.end = ended.start + Seconds(random_() % ended.limit.count());
        }
        for (std::uint32_t id = 0; id < jobs; ++id) {
            add_request(id, view.pending);
            // A little of each node stays free, so that each decision starts jobs.
            const NodeIndex node = id / jobs_on_a_node;
            std::vector<Use>& uses = view.running.uses;
            uses.insert(uses.end(),
                        {{node_kind, node, 1}, {cpu_kind, node, 6}, {memory_kind, node, 20}});
            JobView& running = view.running.add(random_job(jobs + id), uses.size() - 3);
            running.start = today - Seconds(random_() % running.limit.count());
        }
    }

    void go_on() {
        view.forget_changes();
        view.now += 20min;
        for (std::uint32_t id = 0; id < jobs_; ++id) {
            view.ranks.push_back({id, 0, priorities_[id] += random_() % 20});
        }
    }

    View view;

private:
    void describe_machine() {
        Machine& machine = view.machine;
        machine.kinds.emplace_back("gres/gpu");
        machine.nodes.resize((jobs_ + jobs_on_a_node - 1) / jobs_on_a_node);
        machine.partitions = {{"main"}};
        for (NodeIndex node = 0; node < machine.nodes.size(); ++node) {
            machine.partitions[0].nodes.push_back(node);
            machine.capacities.insert(
                machine.capacities.end(),
                {{node_kind, node, 1}, {cpu_kind, node, 64}, {memory_kind, node, 256}});
            if (node % 10 == 0) {
                machine.capacities.push_back({gpu_kind, node, 4});
            }
        }
    }

    void describe_shares() {
        view.share_weight = 0.9;
        view.shares.resize(1 + accounts, {0, 1.0 / accounts});
        view.shares[0] = {.share = 1};
        for (std::uint32_t user = 0; user < users; ++user) {
            const ShareView own{1 + user % accounts, 1.0 * accounts / users,
                                static_cast<double>(random_() % 1000), 1.0 * user / users};
            view.shares[own.parent].usage += own.usage;
            view.shares[0].usage += own.usage;
            view.shares.push_back(own);
        }
    }

    JobView random_job(std::uint32_t id) {
        const auto user = static_cast<std::uint32_t>(random_() % users);
        const Timestamp submit = today - Seconds(random_() % 200'000);
        return {.id = id,
                .user = user,
                .name_hash = random_(),
                .limit = 1h * (1U << (random_() % 6)),
                .submit = submit,
                .eligible = submit,
                .priority = static_cast<std::uint32_t>(1 + 50 * user + random_() % 3000),
                .share = 1 + accounts + user};
    }

    JobView& add_request(std::uint32_t id, JobTable& table) {
        const std::size_t first = table.uses.size();
        const Amount cpus = Amount{1} << (random_() % 4 == 0 ? random_() % 11 : random_() % 6);
        const Amount nodes = (cpus + 63) / 64;
        table.uses.insert(table.uses.end(),
                          {{cpu_kind, no_node, cpus},
                           {node_kind, no_node, nodes},
                           {memory_kind, no_node, cpus * static_cast<Amount>(1 + random_() % 4)}});
        if (random_() % 10 == 0) {
            table.uses.push_back({gpu_kind, no_node, nodes});
        }
        JobView& job = table.add(random_job(id), first);
        job.pieces = nodes;
        priorities_.resize(std::max<std::size_t>(priorities_.size(), id + 1));
        priorities_[id] = job.priority;
        return job;
    }

    std::uint32_t jobs_;
    std::mt19937_64 random_{1};
    std::vector<std::uint32_t> priorities_;
};

double median(std::vector<Milliseconds> times) {
    std::ranges::sort(times);
    return times[times.size() / 2].count();
}

} // namespace

int main(int count, char** words) {
    const auto jobs = count == 3 ? parse_number<std::uint32_t>(words[2]) : std::nullopt;
    const auto policy = jobs ? select::make_policy(words[1], {}) : fail("give POLICY and JOBS");
    if (!policy) {
        fmt::print(stderr, "{}\n", policy.error().message);
        return 2;
    }
    Site site(*jobs);
    Planner planner(**policy, Mode::on);
    Waits waits;
    std::vector<Milliseconds> deciding;
    std::vector<Milliseconds> explaining;
    for (int pass = 0; pass < passes; ++pass) {
        const auto began = Stopwatch::now();
        planner.observe(site.view);
        planner.decide(site.view, true);
        const auto decided = Stopwatch::now();
        planner.explain(site.view, waits);
        explaining.emplace_back(Stopwatch::now() - decided);
        deciding.emplace_back(decided - began);
        site.go_on();
    }
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    fmt::print("{:.1f} {:.1f} {}\n", median(deciding), median(explaining), usage.ru_maxrss / 1024);
}
