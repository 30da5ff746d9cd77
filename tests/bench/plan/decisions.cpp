// plan_decisions POLICY PENDING: times the live planner's question on a busy machine of 1,000
// nodes. Prints the milliseconds of a decision, those of its outlook, and the process's peak
// megabytes. No two pending jobs are alike, and every forecast is made anew at each pass: the worst
// case.
#include "common/text.hpp"
#include "select/outlook.hpp"

#include <sys/resource.h>

#include <deque>
#include <random>

namespace {

using namespace fathom;
using namespace fathom::select;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr Timestamp today{1'700'000'000s};
constexpr int passes = 9;

class Site {
public:
    Site(Policy& policy, std::size_t pending) {
        for (int ended = 0; ended < 50'000; ++ended) {
            const Job job = random_job();
            policy.learn(job, today, today + Seconds(random_() % job.limit.count()));
        }
        // A twentieth of the machine stays free, so that each decision starts jobs.
        while (free_[0] > resources_[0].capacity / 20) {
            if (const Job job = random_job(); fits(job.demand, free_)) {
                take(job.demand, free_);
                running_.push_back({&jobs_.emplace_back(job), today - job.limit / 2});
            }
        }
        std::ranges::sort(running_, {}, &RunningJob::deadline);
        while (pending_.size() < pending) {
            pending_.push_back(&jobs_.emplace_back(random_job()));
        }
    }

    [[nodiscard]] Snapshot at(Timestamp time) const {
        return {time, resources_, free_, pending_, running_};
    }

private:
    Job random_job() {
        const Amount cpus = Amount{1} << (random_() % 4 == 0 ? random_() % 11 : random_() % 6);
        Job job{.id = jobs_.size(),
                .eligible = today - Seconds(random_() % 200'000),
                .limit = 1h * (1U << (random_() % 6)),
                .demand = {{0, cpus}, {1, cpus * static_cast<Amount>(1 + random_() % 5)}},
                .user = static_cast<UserId>(random_() % 500),
                .kind = random_()};
        if (random_() % 5 == 0) {
            job.demand.push_back({static_cast<ResourceId>(2 + random_() % 2), 1});
        }
        return job;
    }

    std::mt19937_64 random_{1};
    std::vector<Resource> resources_{
        {"cpu", 64'000}, {"mem", 256'000}, {"gpu", 400}, {"license", 100}};
    Amounts free_ = capacities(resources_);
    std::deque<Job> jobs_;
    std::vector<const Job*> pending_;
    std::vector<RunningJob> running_;
};

double median(std::vector<Milliseconds> times) {
    std::ranges::sort(times);
    return times[times.size() / 2].count();
}

} // namespace

int main(int count, char** words) {
    const auto pending = count == 3 ? parse_number<std::size_t>(words[2]) : std::nullopt;
    const auto policy = pending ? make_policy(words[1], {}) : fail("give POLICY and PENDING");
    if (!policy) {
        fmt::print(stderr, "{}\n", policy.error().message);
        return 2;
    }
    const Site site(**policy, *pending);
    std::vector<Milliseconds> deciding;
    std::vector<Milliseconds> explaining;
    for (int pass = 0; pass < passes; ++pass) {
        const Snapshot snapshot = site.at(today + pass * 20min);
        Decision decision;
        const auto began = Clock::now();
        (*policy)->decide(snapshot, decision);
        const auto decided = Clock::now();
        outlook(**policy, snapshot, decision);
        explaining.emplace_back(Clock::now() - decided);
        deciding.emplace_back(decided - began);
    }
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    fmt::print("{:.1f} {:.1f} {}\n", median(deciding), median(explaining), usage.ru_maxrss / 1024);
}
