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

// A bit of SelectTypeParameters.
#if FATHOM_SLURM_SINCE(25, 11)
constexpr unsigned memory_is_consumable = SELECT_MEMORY;
#else
constexpr unsigned memory_is_consumable = CR_MEMORY;
#endif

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

// A job in several partitions has a priority for each, in the order of its list; otherwise null.
inline std::uint32_t* priorities_by_partition(const job_record& job) {
#if FATHOM_SLURM_SINCE(25, 5)
    std::uint32_t* priorities = job.prio_mult != nullptr ? job.prio_mult->priority_array : nullptr;
#elif FATHOM_SLURM_SINCE(24, 5)
    std::uint32_t* priorities = job.part_prio != nullptr ? job.part_prio->priority_array : nullptr;
#else
    std::uint32_t* priorities = job.priority_array;
#endif
    return job.part_ptr_list != nullptr ? priorities : nullptr;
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

// Whether the job waits for a limit of its association, QOS or partition.
inline bool is_at_a_limit(job_record& job) {
#if FATHOM_SLURM_SINCE(24, 5)
    return job_state_reason_check(static_cast<job_state_reason>(job.state_reason),
                                  JSR_QOS_ASSOC | JSR_PART);
#else
    return !acct_policy_job_runnable_state(&job) || !part_policy_job_runnable_state(&job);
#endif
}

} // namespace fathom::slurm
