// plan_quality fair|plain WORKLOAD [CAPACITY [ARRIVALS]]: replays a trace, or the generated site of
// that number. Prints plan's figures as ratios (mean wait, slowdown, 99th percentile, longest wait,
// wait of the widest jobs, wait by area, utilisation, wait of the typical user, and of the accounts
// within their share), then the jobs a second of the baseline and of plan. With `fair`, each three
// users share an account, and the baseline is stock Slurm under fair share. With `plain` every
// priority weight is 0, and the baseline is EASY.
//
// plan_quality stranding: prints the GPU-hours that backfill and plan strand on a mixed partition.
#include "common/text.hpp"
#include "select/mrsch/generator.hpp"
#include "select/simulation/figures.hpp"
#include "select/site/reading.hpp"
#include "select/traces/trace.hpp"
#include "tests/plan/mixed_partition.hpp"
#include "tests/simulation/real_site.hpp"

#include <fmt/format.h>

namespace {

using namespace fathom;
using namespace fathom::select;
using Clock = std::chrono::steady_clock;

constexpr std::size_t users_in_each_account = 3;

template <typename Value>
Value or_exit(Result<Value> result) {
    if (!result) {
        fmt::print(stderr, "{}\n", result.error().message);
        std::exit(1);
    }
    return std::move(*result);
}

Result<Trace> load(std::string_view name, std::string_view capacity) {
    if (const auto seed = parse_number<std::uint64_t>(name)) {
        return Trace{generate_workload(*seed, 10'000)};
    }
    return read_site({.capacity = std::string(capacity)}).and_then([&](const Site& site) {
        return read_trace(name, site);
    });
}

// Users are numbered as they first appear. The unknown ones are one user.
void put_in_accounts(Workload& workload) {
    std::map<UserId, UserId> numbers;
    for (PastJob& past : workload.jobs) {
        past.job.user = numbers.try_emplace(past.job.user, numbers.size()).first->second;
    }
    workload.site.associations.clear();
    test::add_fair_share(workload.site, numbers.size(), users_in_each_account);
    for (PastJob& past : workload.jobs) {
        past.association = workload.site.associations.size() - numbers.size() + past.job.user;
    }
}

// The geometric mean over the users with ten jobs, of their mean wait and a minute.
double typical_users_wait(const simulation::Figures& figures) {
    double logs = 0;
    double users = 0;
    for (const simulation::Waits& user : figures.by_user) {
        logs += user.jobs >= 10 ? std::log(60 + user.mean.count()) : 0;
        users += user.jobs >= 10 ? 1 : 0;
    }
    return std::exp(logs / std::max(users, 1.0));
}

// Of the accounts that take less than an equal part of the whole workload.
double wait_within_share(const Workload& workload, const simulation::History& history) {
    std::map<UserId, double> areas;
    double total = 0;
    for (const PastJob& past : workload.jobs) {
        const auto area = static_cast<double>(amount_in(past.job.demand, 0) * past.runtime.count());
        areas[past.job.user / users_in_each_account] += area;
        total += area;
    }
    RealSeconds waits{};
    double jobs = 0;
    for (const PastJob& past : workload.jobs) {
        if (areas[past.job.user / users_in_each_account] <
            total / static_cast<double>(areas.size())) {
            waits += history.starts[past.job.id] - past.job.eligible;
            ++jobs;
        }
    }
    return waits.count() / std::max(jobs, 1.0);
}

struct Outcome {
    std::array<double, 9> figures;
    double jobs_a_second;
};

Outcome measure(const Workload& workload, std::string_view scheduler) {
    const auto began = Clock::now();
    const simulation::History history = or_exit(simulation::replay(workload, scheduler));
    const RealSeconds took = Clock::now() - began;
    const simulation::Figures figures = figures_of(workload, history);
    return {{figures.all.mean.count(), figures.all.slowdown, RealSeconds(figures.all.p99).count(),
             RealSeconds(figures.all.longest).count(), figures.widest_wait.count(),
             figures.wait_by_area.count(), figures.dominant_utilisation,
             typical_users_wait(figures), wait_within_share(workload, history)},
            static_cast<double>(workload.jobs.size()) / took.count()};
}

void print_stranding() {
    const Workload workload = test::mixed_partition(2, 20'000);
    const auto idle = [&](std::string_view scheduler) {
        return test::gpu_hours_idle_while_wanted(
            workload, or_exit(simulation::replay(workload, scheduler)).starts);
    };
    fmt::print("{:.0f} {:.0f}\n", idle("backfill"), idle("plan"));
}

} // namespace

int main(int count, char** words) {
    const auto word = [&](int index, std::string_view otherwise) {
        return index < count ? words[index] : otherwise;
    };
    if (word(1, "") == "stranding") {
        print_stranding();
        return 0;
    }
    Trace trace = or_exit(load(word(2, "0"), word(3, "")));
    scale_arrivals(trace, parse_number<double>(word(4, "1")).value_or(1));
    const bool is_fair = word(1, "fair") == "fair";
    if (is_fair) {
        put_in_accounts(trace.workload);
    }
    const Outcome baseline = measure(trace.workload, is_fair ? "backfill" : "easy");
    const Outcome plan = measure(trace.workload, "plan");
    for (std::size_t index = 0; index < baseline.figures.size(); ++index) {
        fmt::print("{:.4f} ",
                   baseline.figures[index] > 0 ? plan.figures[index] / baseline.figures[index] : 1);
    }
    fmt::print("{:.0f} {:.0f}\n", baseline.jobs_a_second, plan.jobs_a_second);
}
