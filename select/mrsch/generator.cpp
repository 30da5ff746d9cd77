#include "select/mrsch/generator.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

namespace fathom::select {
namespace {

constexpr double hour = 3600;
constexpr double day = 24 * hour;
constexpr std::array customary_limits{300.0,    600.0,    1800.0,    hour, 2 * hour, 3 * hour,
                                      4 * hour, 6 * hour, 12 * hour, day,  2 * day,  3 * day};
constexpr std::array resource_names{"cpu", "bb", "mem", "gpu", "power"};

class Dice {
public:
    explicit Dice(std::uint64_t seed) : random_(seed) {}

    double uniform(double low, double high) {
        return low + (high - low) * std::generate_canonical<double, 53>(random_);
    }
    double log_uniform(double low, double high) {
        return std::exp(uniform(std::log(low), std::log(high)));
    }
    double log_normal(double sigma) { return std::lognormal_distribution(0.0, sigma)(random_); }
    double exponential(double mean) { return -mean * std::log(1 - uniform(0, 1)); }
    bool chance(double probability) { return uniform(0, 1) < probability; }
    std::size_t below(std::size_t count) { return random_() % count; }

private:
    std::mt19937_64 random_;
};

// How jobs ask for a resource beside CPUs.
struct Appetite {
    double users;    // the part of the jobs that ask at all
    double coupling; // 1: in proportion to their CPUs; 0: whatever their size
    double spread;
    bool by_job; // each job draws anew, rather than each kind of job
};

// What one user runs again and again.
struct Habit {
    UserId user = 0;
    double size = 0; // a share of the CPUs
    double runtime = 0;
    double limit = 0;
    double scatter = 0;
    std::vector<double> factors; // one for each appetite
};

struct Draft {
    double submit = 0;
    double runtime = 0;
    const Habit* habit = nullptr;
    std::vector<double> shares;
};

class Generator {
public:
    explicit Generator(std::uint64_t seed) : dice_(seed) {}

    Workload generate(std::size_t jobs) {
        invent_site();
        while (drafts_.size() < jobs) {
            submit_run(jobs);
        }
        std::ranges::stable_sort(drafts_, {}, &Draft::submit);
        for (std::size_t resource = 1; resource <= appetites_.size(); ++resource) {
            balance(resource, work_on(0) * dice_.log_uniform(0.6, 1.5));
        }
        double busiest = 0;
        for (std::size_t resource = 0; resource <= appetites_.size(); ++resource) {
            busiest = std::max(busiest, work_on(resource));
        }
        return assemble(busiest / dice_.uniform(0.6, 0.9));
    }

private:
    double draw_factor(const Appetite& appetite) {
        return dice_.chance(appetite.users) ? dice_.log_normal(appetite.spread) : 0;
    }

    void invent_site() {
        cpus_ = std::round(dice_.log_uniform(64, 8192));
        appetites_.resize(std::array{0, 1, 1, 1, 1, 2, 2, 2, 3, 4}[dice_.below(10)]);
        for (Appetite& appetite : appetites_) {
            appetite = {.users = std::min(dice_.uniform(0.4, 1.4), 1.0),
                        .coupling = std::clamp(dice_.uniform(-0.5, 1.5), 0.0, 1.0),
                        .spread = dice_.uniform(0.2, 1.1),
                        .by_job = dice_.chance(0.5)};
        }
        const double usual_size = dice_.log_uniform(0.01, 0.05);
        const double usual_runtime = dice_.log_uniform(0.3 * hour, 2 * hour);
        const double longest = customary_limits[customary_limits.size() - 1 - dice_.below(3)];
        const double anonymous = dice_.chance(0.3) ? 0.5 : 0;
        habits_.resize(300);
        for (Habit& habit : habits_) {
            habit.user = dice_.chance(anonymous) ? unknown_user : dice_.below(users);
            const double cpus = cpus_ * usual_size * dice_.log_normal(1.4);
            const double rounded =
                dice_.chance(0.7) ? std::exp2(std::round(std::log2(cpus))) : cpus;
            habit.size = std::clamp(std::round(rounded), 1.0, cpus_) / cpus_;
            habit.runtime = std::clamp(usual_runtime * dice_.log_normal(1.6), 10.0, longest);
            const double wanted = habit.runtime * (1 + dice_.log_uniform(0.1, 10));
            habit.limit = *std::ranges::lower_bound(customary_limits, std::min(wanted, longest));
            habit.scatter = dice_.log_uniform(0.05, 1.5);
            for (const Appetite& appetite : appetites_) {
                habit.factors.push_back(draw_factor(appetite));
            }
        }
    }

    // Times run from 0 to 1 here, until the load is known.
    void submit_run(std::size_t jobs) {
        const auto count = static_cast<double>(jobs);
        const Habit& habit = habits_[dice_.below(1 + dice_.below(habits_.size()))];
        const double pause = dice_.log_uniform(0.02, 20) / count;
        const double length = dice_.chance(0.5) ? 1 : dice_.log_uniform(1, 25);
        double submit = dice_.uniform(0, 1);
        for (int made = 0; made < length && drafts_.size() < jobs; ++made) {
            const double runtime = dice_.chance(0.12)
                                       ? dice_.log_uniform(5, 600)
                                       : habit.runtime * dice_.log_normal(habit.scatter);
            Draft draft{submit, std::clamp(runtime, 1.0, habit.limit), &habit, {habit.size}};
            for (std::size_t index = 0; index < appetites_.size(); ++index) {
                const Appetite& appetite = appetites_[index];
                draft.shares.push_back(
                    std::pow(habit.size, appetite.coupling) *
                    (appetite.by_job ? draw_factor(appetite) : habit.factors[index]));
            }
            drafts_.push_back(std::move(draft));
            submit = std::fmod(submit + dice_.exponential(pause), 1.0);
        }
    }

    [[nodiscard]] double work_on(std::size_t resource) const {
        double work = 0;
        for (const Draft& draft : drafts_) {
            work += draft.shares[resource] * draft.runtime;
        }
        return work;
    }

    void balance(std::size_t resource, double work) {
        const double factor = work / std::max(work_on(resource), 1e-9);
        const double most = std::min(dice_.uniform(0.2, 1.2), 1.0);
        for (Draft& draft : drafts_) {
            draft.shares[resource] = std::min(draft.shares[resource] * factor, most);
        }
    }

    Workload assemble(double span) {
        constexpr double units = 100'000;
        Workload workload;
        for (std::size_t resource = 0; resource <= appetites_.size(); ++resource) {
            workload.site.resources.push_back(
                {resource_names[resource], static_cast<Amount>(resource == 0 ? cpus_ : units)});
        }
        for (std::size_t user = 0; user < users; ++user) {
            workload.users.push_back("user" + std::to_string(user));
        }
        const double daily_swing = dice_.uniform(0.2, 0.8);
        constexpr double radian = day / (2 * std::numbers::pi);
        for (const Draft& draft : drafts_) {
            const double even = draft.submit * span + day;
            const double submit = even + daily_swing * radian * std::sin(even / radian);
            Job job{.id = workload.jobs.size(),
                    .eligible = Timestamp(Seconds(std::llround(submit))),
                    .limit = Seconds(std::llround(draft.habit->limit)),
                    .user = draft.habit->user};
            for (ResourceId id = 0; id < draft.shares.size(); ++id) {
                const auto capacity = static_cast<double>(workload.site.resources[id].capacity);
                if (const Amount amount = std::llround(draft.shares[id] * capacity); amount > 0) {
                    job.demand.push_back({id, amount});
                }
            }
            workload.jobs.push_back(
                {job, Seconds(std::llround(draft.runtime)), std::to_string(job.id + 1)});
        }
        return workload;
    }

    static constexpr std::size_t users = 60;

    Dice dice_;
    double cpus_ = 0;
    std::vector<Appetite> appetites_;
    std::vector<Habit> habits_;
    std::vector<Draft> drafts_;
};

} // namespace

Workload generate_workload(std::uint64_t seed, std::size_t jobs) {
    return Generator(seed).generate(jobs);
}

} // namespace fathom::select
