// Slurm's internal headers, as C++. Only the .cpp files of this folder include it, and it comes
// last in them: it defines macros with names such as info, debug and MAX.
#pragma once

#include "config.h"
#include <slurm/slurm.h>

#include <cstdint>
#include <exception>
#include <string>

#define FATHOM_SLURM_SINCE(major, minor)                                                           \
    (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, 0))

// Newer headers use this keyword as a name.
#define operator slurm_operator // NOLINT(clang-diagnostic-keyword-macro): undone below
extern "C" {
#include "src/common/assoc_mgr.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"
#include "src/slurmctld/job_scheduler.h"
#include "src/slurmctld/licenses.h"
#include "src/slurmctld/locks.h"
#include "src/slurmctld/slurmctld.h"
#include "src/slurmctld/state_save.h"
#if FATHOM_SLURM_SINCE(23, 2)
#include "src/interfaces/gres.h"
#include "src/interfaces/select.h"
#else
#include "src/common/gres.h"
#include "src/common/select.h"
#endif
}
#undef operator

namespace fathom::slurm {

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

} // namespace fathom::slurm
