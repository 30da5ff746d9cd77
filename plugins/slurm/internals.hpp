// Slurm's internal headers, as C++. Only the .cpp files of this folder include it, and it comes
// last in them: it defines macros with names such as info, debug and MAX.
#pragma once

#include "config.h"
#include <slurm/slurm.h>

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#define FATHOM_SLURM_SINCE(major, minor)                                                           \
    (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, 0))

// Newer headers use this keyword as a name.
#define operator slurm_operator // NOLINT(clang-diagnostic-keyword-macro): undone below
extern "C" {
#include "src/common/assoc_mgr.h"
#include "src/common/slurm_protocol_pack.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"
#include "src/slurmctld/acct_policy.h"
#include "src/slurmctld/job_scheduler.h"
#include "src/slurmctld/licenses.h"
#include "src/slurmctld/locks.h"
#include "src/slurmctld/slurmctld.h"
#include "src/slurmctld/state_save.h"
#if FATHOM_SLURM_SINCE(23, 2)
#include "src/common/job_features.h"
#include "src/interfaces/burst_buffer.h"
#include "src/interfaces/gres.h"
#include "src/interfaces/select.h"
#else
#include "src/common/gres.h"
#include "src/common/select.h"
#include "src/slurmctld/burst_buffer.h"
#endif
}
#undef operator

namespace fathom::slurm {

// Bits of SelectTypeParameters.
#if FATHOM_SLURM_SINCE(25, 11)
constexpr unsigned memory_is_consumable = SELECT_MEMORY;
constexpr unsigned allocates_cores = SELECT_CORE;
constexpr unsigned allocates_sockets = SELECT_SOCKET;
constexpr unsigned fills_sockets = SELECT_CORE_DEFAULT_DIST_BLOCK;
#else
constexpr unsigned memory_is_consumable = CR_MEMORY;
constexpr unsigned allocates_cores = CR_CORE;
constexpr unsigned allocates_sockets = CR_SOCKET;
constexpr unsigned fills_sockets = CR_CORE_DEFAULT_DIST_BLOCK;
#endif

struct SlurmPartition {
    const part_record_t& record;
};

inline std::string text_of(const char* text) {
    return text != nullptr ? text : "";
}

// Calls visit(Item&) for each item of one of Slurm's lists, which may be null. The list is locked
// meanwhile, so `visit` must not use it. An exception goes around Slurm's C frames.
template <typename Item, typename Visit>
void for_each(struct xlist* list, Visit visit) {
    struct Walk {
        Visit& visit;
        std::exception_ptr failure;
    } walk{visit, nullptr};
    const auto step = [](void* item, void* argument) {
        auto& state = *static_cast<Walk*>(argument);
        try {
            state.visit(*static_cast<Item*>(item));
            return 0;
        } catch (...) {
            state.failure = std::current_exception();
            return -1;
        }
    };
    if (list != nullptr) {
        list_for_each_ro(list, step, &walk);
    }
    if (walk.failure) {
        std::rethrow_exception(walk.failure);
    }
}

// Calls visit(index) for each set bit of a bitmap, which may be null.
template <typename Visit>
void for_each_bit(bitstr_t* bitmap, Visit visit) {
    const bitoff_t first = bitmap != nullptr ? bit_ffs(bitmap) : -1;
    if (first < 0) {
        return;
    }
    for (bitoff_t bit = first, last = bit_fls(bitmap); bit <= last; ++bit) {
        if (bit_test(bitmap, bit) != 0) {
            visit(static_cast<std::uint32_t>(bit));
        }
    }
}

// The QOS of a job that is queued in several; otherwise null.
inline xlist* several_qos_of([[maybe_unused]] const job_record& job) {
#if FATHOM_SLURM_SINCE(24, 11)
    return job.qos_list;
#else
    return nullptr;
#endif
}

// A priority for each of the job's partitions, and within that for each QOS. It may be null.
// Its holder was renamed between two micro releases of 24.11.
template <typename Job>
std::uint32_t* priority_array_of(const Job& job) {
    if constexpr (requires { job.prio_mult; }) {
        return job.prio_mult != nullptr ? job.prio_mult->priority_array : nullptr;
    } else if constexpr (requires { job.part_prio; }) {
        return job.part_prio != nullptr ? job.part_prio->priority_array : nullptr;
    } else {
        return job.priority_array;
    }
}

// A job in several partitions and one QOS has a priority for each, in the order of its list;
// otherwise null.
inline std::uint32_t* priorities_by_partition(const job_record& job) {
    const bool has_them = job.part_ptr_list != nullptr && several_qos_of(job) == nullptr;
    return has_them ? priority_array_of(job) : nullptr;
}

// Calls visit(partition, std::uint32_t& priority) for each partition that the job is queued in.
template <typename Visit>
void for_each_partition(job_record& job, Visit visit) {
    if (job.part_ptr_list == nullptr) {
        if (job.part_ptr != nullptr) {
            visit(*job.part_ptr, job.priority);
        }
        return;
    }
    std::uint32_t* priority = priorities_by_partition(job);
    for_each<part_record_t>(job.part_ptr_list, [&](const part_record_t& partition) {
        visit(partition, priority != nullptr ? *priority++ : job.priority);
    });
}

// As squeue spells it.
inline std::string_view reason_name(std::uint32_t reason) {
#if FATHOM_SLURM_SINCE(24, 5)
    return job_state_reason_string(static_cast<job_state_reason>(reason));
#else
    return job_reason_string(static_cast<job_state_reason>(reason));
#endif
}

// Whether the job waits for a limit of its association or QOS.
inline bool is_at_an_accounting_limit(job_record& job) {
#if FATHOM_SLURM_SINCE(24, 5)
    return job_state_reason_check(static_cast<job_state_reason>(job.state_reason), JSR_QOS_ASSOC);
#else
    return !acct_policy_job_runnable_state(&job);
#endif
}

inline bool is_at_a_partition_limit(job_record& job) {
#if FATHOM_SLURM_SINCE(24, 5)
    return job_state_reason_check(static_cast<job_state_reason>(job.state_reason), JSR_PART);
#else
    return !part_policy_job_runnable_state(&job);
#endif
}

// Whether the job gets all the CPUs and GRES of its nodes.
inline bool takes_whole_nodes(const job_record& job, const part_record_t& partition) {
#if FATHOM_SLURM_SINCE(24, 5)
    const bool asks = (job.details->whole_node & WHOLE_NODE_REQUIRED) != 0;
#else
    const bool asks = job.details->whole_node == WHOLE_NODE_REQUIRED;
#endif
    return asks || partition.max_share == 0;
}

} // namespace fathom::slurm
