// Who may preempt whom, under preempt/qos and preempt/partition_prio.
#include "plugins/slurm/preemption.hpp"

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

constexpr unsigned evicts = PREEMPT_MODE_CANCEL | PREEMPT_MODE_REQUEUE;
constexpr unsigned preempts = evicts | PREEMPT_MODE_SUSPEND;

#if FATHOM_SLURM_SINCE(25, 5)
constexpr unsigned compares_priorities = PREEMPT_MODE_PRIORITY;
#else
constexpr unsigned compares_priorities = 0;
#endif

bool is_type(const char* type) {
    return slurm_conf.preempt_mode != PREEMPT_MODE_OFF &&
           xstrcmp(slurm_conf.preempt_type, type) == 0;
}

unsigned mode_of(const slurmdb_qos_rec_t* qos) {
    return qos != nullptr && qos->preempt_mode != 0 ? qos->preempt_mode : slurm_conf.preempt_mode;
}

unsigned mode_of(const part_record_t& partition) {
    return partition.preempt_mode != NO_VAL16 ? partition.preempt_mode : slurm_conf.preempt_mode;
}

// The cluster's flags hold beside those of a QOS or partition.
unsigned flags_of(const job_record& job, const part_record_t& partition) {
    return slurm_conf.preempt_mode | mode_of(job.qos_ptr) | mode_of(partition);
}

// Past the 64th class a job is taken to run to its end.
std::uint64_t bit_of_class(std::size_t number) {
    return number < 64 ? std::uint64_t{1} << number : 0;
}

} // namespace

bool preempts_by_priority(const job_record& job, const SlurmPartition& partition) {
    return (flags_of(job, partition.record) & (PREEMPT_MODE_WITHIN | compares_priorities)) != 0;
}

// A class is all the QOS that the same others may preempt.
void Preemption::read_qos() {
    std::map<std::uint32_t, std::vector<std::uint32_t>> hunters;
    for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const slurmdb_qos_rec_t& qos) {
        for_each_bit(qos.preempt_bitstr, [&](std::uint32_t prey) {
            if (prey != qos.id) {
                hunters[prey].push_back(qos.id);
            }
        });
    });
    std::map<std::vector<std::uint32_t>, std::uint64_t> classes;
    for (const auto& [prey, its_hunters] : hunters) {
        const auto known = classes.try_emplace(its_hunters, bit_of_class(classes.size())).first;
        roles_[prey].prey = known->second;
        for (const std::uint32_t hunter : its_hunters) {
            roles_[hunter].victims |= known->second;
        }
    }
}

// A class is a tier, but for the highest.
void Preemption::read_tiers() {
    for_each<part_record_t>(part_list, [&](const part_record_t& partition) {
        roles_.try_emplace(partition.priority_tier);
    });
    std::uint64_t below = 0;
    for (std::size_t number = 0; auto& [tier, role] : roles_) {
        role = {.prey = number + 1 < roles_.size() ? bit_of_class(number) : 0, .victims = below};
        below |= role.prey;
        ++number;
    }
}

Preemption Preemption::read() {
    Preemption preemption;
    preemption.is_by_qos_ = is_type("preempt/qos");
    if (preemption.is_by_qos_) {
        preemption.read_qos();
    } else if (is_type("preempt/partition_prio")) {
        preemption.read_tiers();
    }
    return preemption;
}

void Preemption::describe(const job_record& job, const SlurmPartition& partition,
                          live::JobView& view) const {
    const part_record_t& record = partition.record;
    const auto role = roles_.find(is_by_qos_ ? job.qos_id : record.priority_tier);
    if (role == roles_.end()) {
        return;
    }
    // A suspended job keeps its GRES and licenses.
    const bool holds_more =
        job.gres_list_req != nullptr || job.gres_list_alloc != nullptr || job.licenses != nullptr;
    const unsigned mode = is_by_qos_ ? mode_of(job.qos_ptr) : mode_of(record);
    view.prey = (mode & (holds_more ? evicts : preempts)) != 0 ? role->second.prey : 0;
    view.keeps_memory = (mode & evicts) == 0;
    // Where priorities are compared too, the job can count on no victim.
    view.victims = (flags_of(job, record) & compares_priorities) == 0 ? role->second.victims : 0;
}

} // namespace fathom::slurm
