// What a job's stock priority is made of.
#include "plugins/slurm/factors.hpp"

#include <algorithm>
#include <numeric>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

// An association may exceed its share by this factor and still count as within it.
constexpr long double share_margin = 1.02L;

double offset_of(std::uint32_t value) {
    return static_cast<double>(value) - NICE_OFFSET;
}

// Fair Tree's factor is a rank, which says nothing of how far apart two users are.
bool is_over_share(const slurmdb_assoc_rec_t* association) {
    while (association != nullptr && association->usage != nullptr) {
        const slurmdb_assoc_usage_t& usage = *association->usage;
        const slurmdb_assoc_rec_t* parent = usage.fs_assoc_ptr;
        if (parent != nullptr && parent->usage != nullptr &&
            association->shares_raw != SLURMDB_FS_USE_PARENT &&
            usage.usage_raw * usage.level_shares >
                share_margin * parent->usage->usage_raw * association->shares_raw) {
            return true;
        }
        association = parent;
    }
    return false;
}

// With PreemptMode=WITHIN, any change of order changes who preempts whom.
bool preempts_by_priority(const job_record& job) {
    const auto own_mode = job.qos_ptr != nullptr ? job.qos_ptr->preempt_mode : 0;
    return ((slurm_conf.preempt_mode | own_mode) & PREEMPT_MODE_WITHIN) != 0;
}

} // namespace

bool is_multifactor() {
    return xstrcmp(slurm_conf.priority_type, "priority/multifactor") == 0;
}

bool only_increases() {
    return (slurm_conf.priority_flags & PRIORITY_FLAGS_INCR_ONLY) != 0;
}

std::optional<std::uint32_t> sum_of_factors(const job_record& job) {
    const auto* factors = job.prio_factors;
    if (factors == nullptr || !is_multifactor()) {
        return std::nullopt;
    }
    const double* tres = factors->priority_tres;
    const double sum =
        factors->priority_age + factors->priority_assoc + factors->priority_fs +
        factors->priority_js + factors->priority_part + factors->priority_qos +
        (tres != nullptr ? std::accumulate(tres, tres + factors->tres_cnt, 0.0) : 0) +
        offset_of(factors->priority_site) - offset_of(job.details->nice);
    return static_cast<std::uint32_t>(std::clamp<double>(sum, 1, UINT32_MAX));
}

void FactorReader::read(const job_record& job, std::uint16_t partition_factor,
                        double normal_partition_factor, live::JobView& view) {
    // Nothing could take a lift out of the priorities by partition again if they only increase.
    view.pinned = job.direct_set_prio != 0 || preempts_by_priority(job) ||
                  (priorities_by_partition(job) != nullptr && only_increases());
    view.standing = -offset_of(job.details->nice);
    const auto* factors = job.prio_factors;
    if (factors == nullptr || !multifactor_) {
        return;
    }
    const bool is_raw = (slurm_conf.priority_flags & PRIORITY_FLAGS_NO_NORMAL_PART) != 0;
    view.standing +=
        factors->priority_assoc + factors->priority_qos + offset_of(job.site_factor) +
        slurm_conf.priority_weight_part * (is_raw ? partition_factor : normal_partition_factor);
    view.fair_share = factors->priority_fs;
    if (slurm_conf.priority_weight_fs != 0) {
        const auto [known, is_new] = over_share_.try_emplace(job.assoc_ptr);
        known->second = is_new ? is_over_share(job.assoc_ptr) : known->second;
        view.over_share = known->second;
    }
}

} // namespace fathom::slurm
