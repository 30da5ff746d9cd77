// What a job's stock priority is made of.
#include "plugins/slurm/factors.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

using live::Standing;

double offset_of(std::uint32_t value) {
    return static_cast<double>(value) - NICE_OFFSET;
}

bool has_flag(unsigned flag) {
    return (slurm_conf.priority_flags & flag) != 0;
}

// Slurm keeps these factors for only one of a job's partitions.
void add_tres_factors(const job_record& job, const part_record_t& partition, Standing& standing) {
    const auto& factors = *job.prio_factors;
    if (factors.tres_weights == nullptr || job.tres_req_cnt == nullptr) {
        return;
    }
    const int count = std::min(static_cast<int>(factors.tres_cnt), slurmctld_tres_cnt);
    for (int position = TRES_ARRAY_TOTAL_CNT; position < count; ++position) {
        double factor =
            factors.tres_weights[position] * static_cast<double>(job.tres_req_cnt[position]);
        if (factor == 0) {
            continue;
        }
        if (!has_flag(PRIORITY_FLAGS_NO_NORMAL_TRES)) {
            const std::uint64_t all =
                partition.tres_cnt != nullptr ? partition.tres_cnt[position] : 0;
            factor = all != 0 ? factor / static_cast<double>(all) : 0;
        }
        const bool is_gres = xstrcmp(assoc_mgr_tres_array[position]->type, "gres") == 0;
        standing.parts[is_gres ? Standing::gres : Standing::licenses] += factor;
    }
}

} // namespace

bool is_multifactor() {
    return xstrcmp(slurm_conf.priority_type, "priority/multifactor") == 0;
}

bool only_increases() {
    return has_flag(PRIORITY_FLAGS_INCR_ONLY);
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

double share_weight() {
    const double fair_share = slurm_conf.priority_weight_fs;
    if (fair_share == 0 || !is_multifactor()) {
        return 0;
    }
    return fair_share /
           (fair_share + slurm_conf.priority_weight_age + slurm_conf.priority_weight_js);
}

std::optional<double> fair_share_factor(const job_record& job) {
    if (job.prio_factors == nullptr || job.priority == 0 || job.direct_set_prio != 0 ||
        slurm_conf.priority_weight_fs == 0) {
        return std::nullopt;
    }
    return std::min(job.prio_factors->priority_fs / slurm_conf.priority_weight_fs, 1.0);
}

Standing standing_of(const job_record& job, const SlurmPartition& partition) {
    Standing standing;
    standing.parts[Standing::nice] = -offset_of(job.details->nice);
    if (job.prio_factors == nullptr || !is_multifactor()) {
        return standing;
    }
    const part_record_t& record = partition.record;
    standing.parts[Standing::qos] = job.prio_factors->priority_qos;
    standing.parts[Standing::association] = job.prio_factors->priority_assoc;
    standing.parts[Standing::site] = offset_of(job.site_factor);
    standing.parts[Standing::partition] =
        slurm_conf.priority_weight_part * (has_flag(PRIORITY_FLAGS_NO_NORMAL_PART)
                                               ? record.priority_job_factor
                                               : record.norm_priority);
    add_tres_factors(job, record, standing);
    return standing;
}

std::optional<std::uint32_t> highest_of_several_qos(const job_record& job, std::size_t index) {
    xlist* qos = several_qos_of(job);
    const std::uint32_t* priorities = priority_array_of(job);
    const std::size_t count = qos != nullptr && priorities != nullptr ? list_count(qos) : 0;
    if (count == 0) {
        return std::nullopt;
    }
    return std::ranges::max(std::span(priorities + index * count, count));
}

bool is_liftable(const job_record& job) {
    // A sibling cluster may be sent the job's priority, and keeps it as an admin's.
    const bool has_siblings =
        job.fed_details != nullptr && std::popcount(job.fed_details->siblings_viable) > 1;
    // Nothing could take a lift out of the priorities by partition again if they only increase.
    return job.direct_set_prio == 0 && !has_siblings && several_qos_of(job) == nullptr &&
           !(priorities_by_partition(job) != nullptr && only_increases());
}

} // namespace fathom::slurm
