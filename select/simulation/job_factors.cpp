// What a job's own request and names are worth: its fixed part of a priority, and its bill.
#include "select/simulation/job_factors.hpp"

#include <functional>
#include <numeric>

namespace fathom::simulation {
namespace {

// priority/basic counts down from here, by one for each job.
constexpr double top_priority = 0xffff0000;

template <class Item, class Field>
double highest_of(const std::vector<Item>& items, Field field, bool normalizes) {
    double highest = 1;
    for (const Item& item : items) {
        highest = std::max<double>(highest, std::invoke(field, item));
    }
    return normalizes ? highest : 1;
}

select::Amounts totals_of(const select::Site& site, const select::Partition& partition) {
    select::Amounts totals = select::capacities(site.resources);
    for (select::ResourceId resource = 0; resource < totals.size(); ++resource) {
        select::Amount total = 0;
        for (const select::NodeIndex node : partition.nodes) {
            const select::Amounts& capacity = site.nodes[node].capacity;
            total += resource < capacity.size() ? capacity[resource] : 0;
        }
        totals[resource] = total > 0 ? total : totals[resource];
    }
    return totals;
}

} // namespace

JobFactors::JobFactors(const select::Site& site) : site_(&site), types_(tres_types(site)) {
    for (const select::Partition& partition : site.partitions) {
        totals_.push_back(totals_of(site, partition));
    }
    totals_.push_back(select::capacities(site.resources));
    if (const auto cpu = std::ranges::find(types_, TresType::cpu);
        cpu != types_.end() && !site.nodes.empty()) {
        cpu_ = static_cast<select::ResourceId>(cpu - types_.begin());
    }
    const select::PrioritySettings& settings = site.priority;
    top_association_ = highest_of(site.associations, &select::Association::priority,
                                  settings.normalizes_association);
    top_partition_ =
        highest_of(site.partitions, &select::Partition::job_factor, settings.normalizes_partition);
    top_qos_ = highest_of(site.qos, &select::Qos::priority, settings.normalizes_qos);
}

double JobFactors::amount_of(const select::PastJob& job, const select::Demand& demand,
                             select::ResourceId resource) const {
    const select::Amount amount = select::amount_in(demand, resource);
    const bool is_implied = amount == 0 && types_[resource] == TresType::node;
    return is_implied ? std::max(job.nodes, 1U) : static_cast<double>(amount);
}

double JobFactors::size_of(const select::PastJob& job) const {
    const select::PrioritySettings& settings = site_->priority;
    const double of_cpus =
        select::share_of({cpu_, select::amount_in(job.job.demand, cpu_)}, site_->resources);
    const double of_nodes =
        site_->nodes.empty() ? of_cpus
                             : std::max(job.nodes, 1U) / static_cast<double>(site_->nodes.size());
    const auto minutes = std::chrono::ceil<std::chrono::minutes>(job.job.limit).count();
    const double size = settings.is_small_relative_to_time
                            ? std::max(of_nodes, of_cpus) / static_cast<double>(minutes)
                            : (of_nodes + of_cpus) / 2;
    return std::clamp(settings.favors_small ? 1 - size : size, 0.0, 1.0);
}

void JobFactors::add_tres(const select::PastJob& job, FixedFactors& fixed) const {
    const select::PrioritySettings& settings = site_->priority;
    const select::Amounts& totals =
        job.partition != select::none ? totals_[job.partition] : totals_.back();
    for (select::ResourceId resource = 0; resource < settings.tres_weights.size(); ++resource) {
        const select::Amount total = settings.normalizes_tres ? totals[resource] : 1;
        if (settings.tres_weights[resource] == 0 || total == 0) {
            continue;
        }
        const double part = amount_of(job, job.job.demand, resource) / static_cast<double>(total) *
                            settings.tres_weights[resource];
        if (types_[resource] <= TresType::node) {
            fixed.sum += part;
        } else if (types_[resource] == TresType::gres) {
            fixed.standing.parts[live::Standing::gres] += part;
        } else {
            fixed.standing.parts[live::Standing::licenses] += part;
        }
    }
}

FixedFactors JobFactors::of(const select::PastJob& job) const {
    const select::PrioritySettings& settings = site_->priority;
    FixedFactors fixed;
    auto& parts = fixed.standing.parts;
    parts[live::Standing::nice] = static_cast<double>(-std::int64_t{job.nice});
    if (!settings.is_multifactor) {
        fixed.sum = top_priority - 1 - static_cast<double>(job.job.id) - job.nice;
        return fixed;
    }
    if (job.reservation != select::none) {
        fixed.ages_from = site_->reservations[job.reservation].start;
    }
    if (job.association != select::none) {
        parts[live::Standing::association] = site_->associations[job.association].priority /
                                             top_association_ * settings.association_weight;
    }
    if (job.partition != select::none) {
        parts[live::Standing::partition] = site_->partitions[job.partition].job_factor /
                                           top_partition_ * settings.partition_weight;
    }
    if (job.qos != select::none) {
        parts[live::Standing::qos] = site_->qos[job.qos].priority / top_qos_ * settings.qos_weight;
    }
    if (settings.size_weight > 0) {
        fixed.sum = size_of(job) * settings.size_weight;
    }
    add_tres(job, fixed);
    fixed.sum = std::accumulate(parts.begin(), parts.end(), fixed.sum);
    return fixed;
}

double JobFactors::billing_of(const select::PastJob& job, const select::Demand& held) const {
    const double factor = job.qos != select::none ? site_->qos[job.qos].usage_factor : 1;
    if (job.partition == select::none || site_->partitions[job.partition].billing.empty()) {
        return held.empty() ? 0 : factor * static_cast<double>(held.front().amount);
    }
    const std::vector<double>& weights = site_->partitions[job.partition].billing;
    double largest = 0;
    double sum = 0;
    for (select::ResourceId resource = 0; resource < weights.size(); ++resource) {
        const double part = weights[resource] * amount_of(job, held, resource);
        const bool is_on_nodes =
            types_[resource] <= TresType::node || types_[resource] == TresType::gres;
        if (site_->priority.bills_largest && is_on_nodes) {
            largest = std::max(largest, part);
        } else {
            sum += part;
        }
    }
    return factor * (largest + sum);
}

} // namespace fathom::simulation
