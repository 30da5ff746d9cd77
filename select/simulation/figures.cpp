#include "select/simulation/figures.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>

namespace fathom::simulation {
namespace {

using select::PastJob;
using select::Workload;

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
    void add(const Fate& fate) {
        const auto [wait, runtime, preemptions] = fate;
        preemptions_ += preemptions;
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
                .slowdown = slowdowns_ / static_cast<double>(waits_.size()),
                .preemptions = preemptions_};
    }

private:
    std::vector<Seconds> waits_;
    WeightedMean mean_;
    double slowdowns_ = 0;
    std::size_t preemptions_ = 0;
};

void add_utilisation(const Workload& workload, const History& history, std::span<const Fate> fates,
                     Figures& figures) {
    const auto& resources = workload.site.resources;
    const Timestamp first = workload.first_moment();
    const Timestamp last = std::max(workload.jobs.back().job.eligible, first);
    const Seconds span = std::max(last - first, Seconds(1));
    const auto add_run = [&](const select::Job& job, Timestamp start, Seconds runtime) {
        const double part =
            RealSeconds(std::clamp(start + runtime, first, last) - std::clamp(start, first, last)) /
            span;
        figures.dominant_utilisation += part * dominant_share(job.demand, resources);
        for (const select::Need& need : job.demand) {
            figures.utilisation[need.resource] += part * share_of(need, resources);
        }
    };
    for (const PastJob& past : workload.jobs) {
        add_run(past.job, history.starts[past.job.id], fates[past.job.id].runtime);
    }
    for (const auto& [job, start, end] : history.preemptions) {
        if (start < history.starts[job]) {
            add_run(workload.jobs[job].job, start, end - start);
        }
    }
}

double size_of_widest(const Workload& workload, std::span<const select::Resource> machine) {
    std::vector<double> sizes;
    sizes.reserve(workload.jobs.size());
    for (const PastJob& past : workload.jobs) {
        sizes.push_back(dominant_share(past.job.demand, machine));
    }
    return percentile(sizes, 0.99);
}

void add_waits(const Workload& workload, std::span<const select::Resource> machine,
               std::span<const Fate> fates, Figures& figures) {
    const double wide = size_of_widest(workload, machine);
    Tally all;
    WeightedMean widest;
    WeightedMean by_area;
    std::map<const SizeClass*, Tally> by_size;
    for (const PastJob& past : workload.jobs) {
        if (!counts_wait(past)) {
            continue;
        }
        const Fate& fate = fates[past.job.id];
        const double size = dominant_share(past.job.demand, machine);
        const SizeClass& size_class =
            *std::ranges::lower_bound(size_classes, std::min(size, 1.0), {}, &SizeClass::up_to);
        all.add(fate);
        widest.add(fate.wait, size >= wide ? 1 : 0);
        by_area.add(fate.wait, size * RealSeconds(fate.runtime).count());
        by_size[&size_class].add(fate);
    }
    figures.all = all.sum_up("all");
    figures.widest_wait = widest.value();
    figures.wait_by_area = by_area.value();
    for (auto& [size_class, tally] : by_size) {
        figures.by_size.push_back(tally.sum_up(size_class->label));
    }
}

// Groups the jobs by the name of the part that each one has in a list.
template <typename Position, typename Part, typename Name>
std::vector<Waits> waits_by(const Workload& workload, std::span<const Fate> fates,
                            Position position, const std::vector<Part>& parts, Name name) {
    std::map<std::string_view, Tally> tallies;
    std::vector<Tally*> tally_of(parts.size() + 1);
    for (const PastJob& past : workload.jobs) {
        if (!counts_wait(past)) {
            continue;
        }
        const auto part = std::min<std::size_t>(std::invoke(position, past), parts.size());
        if (tally_of[part] == nullptr) {
            const bool known = part < parts.size();
            tally_of[part] =
                &tallies[known ? std::string_view(std::invoke(name, parts[part])) : "(unknown)"];
        }
        tally_of[part]->add(fates[past.job.id]);
    }
    std::vector<Waits> groups;
    groups.reserve(tallies.size());
    for (auto& [label, tally] : tallies) {
        groups.push_back(tally.sum_up(std::string(label)));
    }
    std::ranges::stable_sort(groups, std::greater<>(), &Waits::jobs);
    return groups;
}

void add_groups(const Workload& workload, std::span<const Fate> fates, Figures& figures) {
    const select::Site& site = workload.site;
    const auto user_of = [](const PastJob& past) { return past.job.user; };
    figures.by_user = waits_by(workload, fates, user_of, workload.users, std::identity());
    figures.by_account = waits_by(workload, fates, &PastJob::association, site.associations,
                                  &select::Association::account);
    std::vector<std::string> partitions = workload.other_partitions;
    const std::size_t others = partitions.size();
    std::ranges::transform(site.partitions, std::back_inserter(partitions),
                           &select::Partition::name);
    const auto partition_of = [&](const PastJob& past) -> std::size_t {
        return past.partition != select::none ? others + past.partition : past.other_partition;
    };
    figures.by_partition = waits_by(workload, fates, partition_of, partitions, std::identity());
    figures.by_qos = waits_by(workload, fates, &PastJob::qos, site.qos, &select::Qos::name);
}

} // namespace

std::vector<Fate> fates_of(const Workload& workload, const History& history) {
    std::vector<Fate> fates;
    fates.reserve(workload.jobs.size());
    for (const PastJob& past : workload.jobs) {
        fates.push_back({history.starts[past.job.id] - past.job.eligible, past.runtime});
    }
    for (const auto& [job, start, end] : history.preemptions) {
        Fate& fate = fates[job];
        ++fate.preemptions;
        if (start < history.starts[job]) {
            fate.wait -= end - start;
        } else if (end > start) {
            fate.runtime = end - start;
        }
    }
    return fates;
}

Figures figures_of(const Workload& workload, const History& history,
                   std::span<const select::Resource> machine) {
    Figures figures{.utilisation = std::vector<double>(workload.site.resources.size())};
    if (std::ranges::any_of(workload.jobs, counts_wait)) {
        const std::vector<Fate> fates = fates_of(workload, history);
        add_waits(workload, machine.empty() ? workload.site.resources : machine, fates, figures);
        add_groups(workload, fates, figures);
        add_utilisation(workload, history, fates, figures);
    }
    return figures;
}

} // namespace fathom::simulation
