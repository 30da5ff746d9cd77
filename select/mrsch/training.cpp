#include "select/mrsch/training.hpp"

#include "select/mrsch/branches.hpp"
#include "select/mrsch/generator.hpp"
#include "select/mrsch/learner.hpp"
#include "select/mrsch/mrsch.hpp"
#include "select/simulation/replay.hpp"

#include <algorithm>
#include <numeric>

namespace fathom::select::mrsch {
namespace {

constexpr std::size_t episode_jobs = 2000;
constexpr std::size_t choices_per_fork = 40;
// A branch costs in proportion to its queue, so in one longer than this forks are that much rarer.
constexpr std::size_t long_queue = 40;
constexpr std::size_t most_forks = 200;
constexpr std::size_t branches_per_fork = 4;
constexpr std::size_t examples_per_step = 2;
// Steps are small until the memory holds this many examples, lest the first few undo a good model.
constexpr float warm_up = 2000;

double uniform(std::mt19937_64& random, double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
}

// Schedules as the policy does, but sometimes takes a job at random, and sometimes forks.
class Explorer final : public MrschPolicy {
public:
    Explorer(const Network& network, const Workload& workload, std::optional<Seconds> max_wait,
             double epsilon, std::mt19937_64& random)
        : MrschPolicy(network, max_wait), workload_(workload), random_(random) {
        coach_ = [this, epsilon](const Window& window, std::size_t best) {
            const std::size_t queue = std::max(snapshot_->pending.size(), long_queue);
            if (random_() % (choices_per_fork * queue / long_queue) == 0 &&
                examples_.size() < most_forks) {
                fork(window, best);
            }
            return uniform(random_, 0, 1) < epsilon ? random_() % window.jobs.size() : best;
        };
    }

    void decide(const Snapshot& snapshot, Decision& decision) override {
        snapshot_ = &snapshot;
        MrschPolicy::decide(snapshot, decision);
    }

    Result<std::vector<Example>> play() {
        return simulation::replay_branching(workload_, *this, brancher_).map([&](const auto&) {
            return std::move(examples_);
        });
    }

private:
    // The best job and a few others, mostly its close rivals, since no other error changes a
    // choice.
    std::vector<std::size_t> places_to_try(const Window& window, std::size_t best) {
        std::vector<std::size_t> rivals(window.jobs.size());
        std::iota(rivals.begin(), rivals.end(), 0);
        std::erase(rivals, best);
        std::ranges::stable_sort(rivals, std::greater<>(),
                                 [&](std::size_t place) { return window.values[place]; });
        std::vector<std::size_t> places{best};
        while (places.size() < branches_per_fork && !rivals.empty()) {
            const std::size_t among = 1 + random_() % rivals.size();
            const auto rival = rivals.begin() + static_cast<std::ptrdiff_t>(random_() % among);
            places.push_back(*rival);
            rivals.erase(rival);
        }
        return places;
    }

    void fork(const Window& window, std::size_t best) {
        // Once nothing more arrives, the future is unlike any that a live queue has.
        if (snapshot_->now < workload_.jobs[workload_.jobs.size() * 19 / 20].job.eligible) {
            const Fork fork{workload_,      *snapshot_, knowledge_, agent_.taken(),
                            agent_.scale(), window,     brancher_};
            examples_.push_back(follow_branches(fork, places_to_try(window, best), network_));
        }
    }

    const Workload& workload_;
    std::mt19937_64& random_;
    const Snapshot* snapshot_ = nullptr;
    simulation::Brancher brancher_;
    std::vector<Example> examples_;
};

} // namespace

Workload slice_of(const Workload& workload, std::size_t first, std::size_t count) {
    Workload slice{.site = workload.site,
                   .users = workload.users,
                   .constraints = workload.constraints,
                   .other_partitions = workload.other_partitions};
    for (const PastJob& past : std::span(workload.jobs).subspan(first, count)) {
        slice.jobs.push_back(past);
        slice.jobs.back().job.id = slice.jobs.size() - 1;
    }
    return slice;
}

Episodes generated_episodes() {
    return [](std::uint64_t seed) { return generate_workload(seed, episode_jobs); };
}

Episodes episodes_from(const Workload& history) {
    return [&history](std::uint64_t seed) {
        const std::size_t count = std::min(episode_jobs, history.jobs.size());
        return slice_of(history, seed % (history.jobs.size() - count + 1), count);
    };
}

Result<Network> train(const Network& network, const Course& course) {
    std::mt19937_64 random(course.seed);
    Learner learner(network);
    Progress progress;
    while (progress.episodes < course.length) {
        const float left = 1 - static_cast<float>(progress.episodes) / course.length;
        const double epsilon = 0.05 * left;
        const Workload workload = course.episodes(random());
        auto examples =
            Explorer(learner.network(), workload, course.max_wait, epsilon, random).play();
        if (!examples) {
            return failure_of(examples);
        }
        for (Example& example : *examples) {
            learner.remember(std::move(example));
        }
        progress.examples += examples->size();
        if (!examples->empty()) {
            const float rate =
                course.rate * (0.05F + left) * std::min(progress.examples / warm_up, 1.0F);
            progress.error = learner.fit(1 + examples->size() / examples_per_step, rate, random);
        }
        ++progress.episodes;
        if (course.report) {
            course.report(progress);
        }
    }
    if (progress.examples == 0) {
        return fail("the jobs hardly ever compete, so there is nothing to learn from");
    }
    return learner.network();
}

} // namespace fathom::select::mrsch
