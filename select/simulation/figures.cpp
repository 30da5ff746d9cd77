#include "select/simulation/figures.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>

namespace fathom::select {
namespace {

constexpr Seconds slowdown_floor{10};

struct SizeClass {
    double up_to;
    const char* label;
};

constexpr std::array size_classes{SizeClass{0.001, "up to 0.1%"}, SizeClass{0.01, "0.1-1%"},
                                  SizeClass{0.1, "1-10%"}, SizeClass{0.5, "10-50%"},
                                  SizeClass{1, "over 50%"}};

template <typename Value>
Value percentile(std::vector<Value>& values, double fraction) {
    const auto nth = values.begin() + static_cast<std::ptrdiff_t>(values.size() * fraction);
    std::ranges::nth_element(values, nth);
    return *nth;
}

class WeightedMean {
public:
    void add(Seconds value, double weight) {
        sum_ += value * weight;
        weights_ += weight;
    }

    [[nodiscard]] RealSeconds value() const { return weights_ > 0 ? sum_ / weights_ : sum_; }

private:
    RealSeconds sum_{};
    double weights_ = 0;
};

class Tally {
public:
    void add(Seconds wait, Seconds runtime) {
        waits_.push_back(wait);
        mean_.add(wait, 1);
        slowdowns_ +=
            std::max(1.0, RealSeconds(wait + runtime) / std::max(runtime, slowdown_floor));
    }

    // Needs at least one job.
    Waits sum_up(std::string label) {
        return {.label = std::move(label),
                .jobs = waits_.size(),
                .mean = mean_.value(),
                .median = percentile(waits_, 0.5),
                .p95 = percentile(waits_, 0.95),
                .p99 = percentile(waits_, 0.99),
                .longest = std::ranges::max(waits_),
                .slowdown = slowdowns_ / static_cast<double>(waits_.size())};
    }

private:
    std::vector<Seconds> waits_;
    WeightedMean mean_;
    double slowdowns_ = 0;
};

void add_utilisation(const Workload& workload, const Schedule& schedule, Figures& figures) {
    const Timestamp last_arrival = workload.jobs.back().job.eligible;
    const Seconds span = std::max(last_arrival - workload.jobs.front().job.eligible, Seconds(1));
    for (const PastJob& past : workload.jobs) {
        const Seconds ran =
            std::clamp(last_arrival - schedule[past.job.id], Seconds(0), past.runtime);
        const double part = RealSeconds(ran) / span;
        figures.dominant_utilisation += part * dominant_share(past.job.demand, workload.resources);
        for (const Need& need : past.job.demand) {
            figures.utilisation[need.resource] += part * share_of(need, workload.resources);
        }
    }
}

double size_of_widest(const Workload& workload) {
    std::vector<double> sizes;
    sizes.reserve(workload.jobs.size());
    for (const PastJob& past : workload.jobs) {
        sizes.push_back(dominant_share(past.job.demand, workload.resources));
    }
    return percentile(sizes, 0.99);
}

void add_waits(const Workload& workload, const Schedule& schedule, Figures& figures) {
    const double wide = size_of_widest(workload);
    Tally all;
    WeightedMean widest;
    WeightedMean by_area;
    std::map<const SizeClass*, Tally> by_size;
    std::map<UserId, Tally> by_user;
    for (const PastJob& past : workload.jobs) {
        const Seconds wait = schedule[past.job.id] - past.job.eligible;
        const double size = dominant_share(past.job.demand, workload.resources);
        const SizeClass& size_class =
            *std::ranges::lower_bound(size_classes, std::min(size, 1.0), {}, &SizeClass::up_to);
        all.add(wait, past.runtime);
        widest.add(wait, size >= wide ? 1 : 0);
        by_area.add(wait, size * RealSeconds(past.runtime).count());
        by_size[&size_class].add(wait, past.runtime);
        by_user[past.job.user].add(wait, past.runtime);
    }
    figures.all = all.sum_up("all");
    figures.widest_wait = widest.value();
    figures.wait_by_area = by_area.value();
    for (auto& [size_class, tally] : by_size) {
        figures.by_size.push_back(tally.sum_up(size_class->label));
    }
    for (auto& [user, tally] : by_user) {
        const bool known = user < workload.users.size();
        figures.by_user.push_back(tally.sum_up(known ? workload.users[user] : "(unknown)"));
    }
    std::ranges::stable_sort(figures.by_user, std::greater<>(), &Waits::jobs);
}

} // namespace

Figures figures_of(const Workload& workload, const Schedule& schedule) {
    Figures figures{.utilisation = std::vector<double>(workload.resources.size())};
    if (!workload.jobs.empty()) {
        add_waits(workload, schedule, figures);
        add_utilisation(workload, schedule, figures);
    }
    return figures;
}

} // namespace fathom::select
