// The limits of associations and QOS, and what running jobs have taken of them.
#include "select/simulation/limits.hpp"

namespace fathom::simulation {
namespace {

struct LimitReasons {
    std::string_view jobs;
    std::array<std::string_view, 6> tres; // of each type
};

// Of each scope, as squeue spells them.
constexpr std::array<LimitReasons, 7> limit_reasons{{
    {"QOSGrpJobsLimit",
     {"QOSGrpCpuLimit", "QOSGrpMemLimit", "QOSGrpNodeLimit", "QOSGrpBB", "QOSGrpGRES",
      "QOSGrpLicense"}},
    {"",
     {"QOSMaxCpuPerJobLimit", "QOSMaxMemoryPerJob", "QOSMaxNodePerJobLimit", "QOSMaxBBPerJob",
      "QOSMaxGRESPerJob", "QOSMaxLicensePerJob"}},
    {"MaxJobsPerAccount",
     {"MaxCpuPerAccount", "MaxMemoryPerAccount", "MaxNodePerAccount", "MaxBBPerAccount",
      "MaxGRESPerAccount", "MaxLicensePerAccount"}},
    {"QOSMaxJobsPerUserLimit",
     {"QOSMaxCpuPerUserLimit", "QOSMaxMemoryPerUser", "QOSMaxNodePerUserLimit", "QOSMaxBBPerUser",
      "QOSMaxGRESPerUser", "QOSMaxLicensePerUser"}},
    {"AssocGrpJobsLimit",
     {"AssocGrpCpuLimit", "AssocGrpMemLimit", "AssocGrpNodeLimit", "AssocGrpBB", "AssocGrpGRES",
      "AssocGrpLicense"}},
    {"AssocMaxJobsLimit", {}},
    {"",
     {"AssocMaxCpuPerJobLimit", "AssocMaxMemPerJob", "AssocMaxNodePerJobLimit", "AssocMaxBBPerJob",
      "AssocMaxGRESPerJob", "AssocMaxLicensePerJob"}},
}};

bool limits_anything(const select::Cap& cap) {
    return cap.jobs || cap.nodes || !cap.amounts.empty();
}

template <class Test>
bool any_cap(const std::array<const select::Cap*, 2>& caps, Test test) {
    return std::ranges::any_of(
        caps, [&](const select::Cap* cap) { return cap != nullptr && test(*cap); });
}

// The partition's QOS and the job's, each once, with the one that prevails first.
std::array<std::uint32_t, 2> qos_in_order(const select::Site& site, const select::PastJob& job) {
    const std::uint32_t of_partition =
        job.partition != select::none ? site.partitions[job.partition].qos : select::none;
    if (of_partition == job.qos) {
        return {job.qos, select::none};
    }
    if (job.qos != select::none && site.qos[job.qos].overrides_partition) {
        return {job.qos, of_partition};
    }
    return {of_partition, job.qos};
}

} // namespace

bool is_modelled_limit(std::string_view reason) {
    return std::ranges::any_of(limit_reasons, [&](const LimitReasons& reasons) {
        return reason == reasons.jobs || std::ranges::count(reasons.tres, reason) > 0;
    });
}

Limits::Limits(const select::Site& site) : site_(&site), types_(tres_types(site)) {
    nothing_.amounts.resize(types_.size());
    const auto note = [&](std::initializer_list<const select::Cap*> caps) {
        for (const select::Cap* cap : caps) {
            has_any_ = has_any_ || (site.enforces_limits && limits_anything(*cap));
            counts_nodes_ = counts_nodes_ || (site.enforces_limits && cap->nodes);
        }
    };
    for (const select::Qos& qos : site.qos) {
        note({&qos.group, &qos.each_account, &qos.each_user, &qos.each_job});
    }
    for (const select::Association& association : site.associations) {
        note({&association.group, &association.own, &association.each_job});
    }
}

// In the order in which Slurm checks them.
template <class Visit>
void Limits::for_each_rule(const select::PastJob& job, Visit visit) const {
    const auto offer = [&](const Rule& rule) {
        if (limits_anything(*rule.cap)) {
            visit(rule);
        }
    };
    const std::uint32_t account = job.association != select::none
                                      ? site_->associations[job.association].parent
                                      : select::none;
    std::array<const select::Qos*, 2> earlier{};
    const auto caps = [&](select::Cap select::Qos::*cap) {
        return std::array{earlier[0] != nullptr ? &(earlier[0]->*cap) : nullptr,
                          earlier[1] != nullptr ? &(earlier[1]->*cap) : nullptr};
    };
    for (const std::uint32_t index : qos_in_order(*site_, job)) {
        if (index == select::none) {
            continue;
        }
        const select::Qos& qos = site_->qos[index];
        const std::uint64_t key = std::uint64_t{index} << 32U;
        offer({Scope::qos_group, &qos.group, key, caps(&select::Qos::group)});
        offer({Scope::qos_job, &qos.each_job, key, caps(&select::Qos::each_job)});
        offer({Scope::qos_account, &qos.each_account, key | account,
               caps(&select::Qos::each_account)});
        offer({Scope::qos_user, &qos.each_user, key | job.job.user, caps(&select::Qos::each_user)});
        earlier = {&qos, earlier[0]};
    }
    for (std::uint32_t index = job.association; index != select::none;) {
        const select::Association& association = site_->associations[index];
        offer({Scope::association_group, &association.group, index, caps(&select::Qos::group)});
        if (index == job.association) {
            const bool by_account = any_cap(caps(&select::Qos::each_account),
                                            [](const select::Cap& cap) { return !!cap.jobs; });
            offer({Scope::association_own, &association.own, index,
                   caps(by_account ? &select::Qos::each_account : &select::Qos::each_user)});
            offer({Scope::association_job, &association.each_job, index,
                   caps(&select::Qos::each_job)});
        }
        index = association.parent;
    }
}

// The first type of resource of which the job would take too much.
std::optional<TresType> Limits::excess_of(const select::PastJob& job,
                                          std::span<const select::NodeIndex> nodes,
                                          const Rule& rule, const Tally& tally) const {
    std::optional<TresType> first;
    const auto is_new = [&](select::NodeIndex node) { return !tally.jobs_on.contains(node); };
    const select::Amount added =
        nodes.empty() ? std::max(job.nodes, 1U) : std::ranges::count_if(nodes, is_new);
    if (rule.cap->nodes && tally.nodes + added > *rule.cap->nodes &&
        !any_cap(rule.overriding, [](const select::Cap& cap) { return !!cap.nodes; })) {
        first = TresType::node;
    }
    for (const select::Need& limit : rule.cap->amounts) {
        const auto limits_it = [&](const select::Cap& cap) {
            return std::ranges::count(cap.amounts, limit.resource, &select::Need::resource) > 0;
        };
        const select::Amount asked = select::amount_in(job.job.demand, limit.resource);
        if (asked > 0 && asked + tally.amounts[limit.resource] > limit.amount &&
            !any_cap(rule.overriding, limits_it)) {
            first = std::min(first.value_or(TresType::license), types_[limit.resource]);
        }
    }
    return first;
}

std::string_view Limits::obstacle_of(const select::PastJob& job,
                                     std::span<const select::NodeIndex> nodes) const {
    if (!has_any_) {
        return {};
    }
    // Slurm counts jobs before it looks for nodes, and resources afterwards.
    std::string_view of_jobs;
    std::string_view of_tres;
    for_each_rule(job, [&](const Rule& rule) {
        if (!of_jobs.empty()) {
            return;
        }
        const auto scope = static_cast<std::size_t>(rule.scope);
        const auto found = tallies_[scope].find(rule.key);
        const Tally& tally = found != tallies_[scope].end() ? found->second : nothing_;
        if (rule.cap->jobs && tally.jobs >= *rule.cap->jobs &&
            !any_cap(rule.overriding, [](const select::Cap& cap) { return !!cap.jobs; })) {
            of_jobs = limit_reasons[scope].jobs;
        } else if (const auto type =
                       of_tres.empty() ? excess_of(job, nodes, rule, tally) : std::nullopt) {
            of_tres = limit_reasons[scope].tres[static_cast<std::size_t>(*type)];
        }
    });
    return of_jobs.empty() ? of_tres : of_jobs;
}

void Limits::count(const select::PastJob& job, const select::Demand& held,
                   std::span<const select::NodeIndex> nodes, select::Amount sign) {
    if (!has_any_) {
        return;
    }
    for_each_rule(job, [&](const Rule& rule) {
        if (rule.scope == Scope::qos_job || rule.scope == Scope::association_job) {
            return;
        }
        auto& tallies = tallies_[static_cast<std::size_t>(rule.scope)];
        Tally& tally = tallies.try_emplace(rule.key, nothing_).first->second;
        tally.jobs += sign;
        for (const select::Need& need : held) {
            tally.amounts[need.resource] += sign * need.amount;
        }
        if (!rule.cap->nodes) {
            return;
        }
        tally.nodes += nodes.empty() ? sign * std::max(job.nodes, 1U) : 0;
        for (const select::NodeIndex node : nodes) {
            select::Amount& jobs = tally.jobs_on[node];
            tally.nodes += jobs == 0 || jobs + sign == 0 ? sign : 0;
            jobs += sign;
            if (jobs == 0) {
                tally.jobs_on.erase(node);
            }
        }
    });
}

void Limits::start(const select::PastJob& job, const select::Demand& held,
                   std::span<const select::NodeIndex> nodes) {
    count(job, held, nodes, 1);
}

void Limits::stop(const select::PastJob& job, const select::Demand& held,
                  std::span<const select::NodeIndex> nodes) {
    count(job, held, nodes, -1);
}

} // namespace fathom::simulation
