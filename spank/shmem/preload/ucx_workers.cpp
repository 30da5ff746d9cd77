// The two calls from Open MPI to UCX that the pool has to change.
#include "spank/shmem/preload/ucx_workers.hpp"

#include "spank/preload/binding.hpp"
#include "spank/shmem/preload/environment.hpp"
#include "spank/shmem/preload/open_mpi.hpp"

#include <strings.h>
#include <ucp/api/ucp.h>

#include <string_view>

namespace fathom::shmem {
namespace {

constinit Next<void(unsigned*, unsigned*, unsigned*)> ucx_version("ucp_get_version");
constinit Next<void(Context)> library_quiet("shmem_ctx_quiet");

using preload::Bound;
using preload::call;
using preload::Word;

Word create_worker(Bound bound, ucp_context_h context, const ucp_worker_params_t* params,
                   ucp_worker_h* worker) {
    if (!serializes_workers || params->thread_mode != UCS_THREAD_MODE_SINGLE) {
        return call(bound.next(), context, params, worker);
    }
    ucp_worker_params_t serialized = *params;
    serialized.thread_mode = UCS_THREAD_MODE_SERIALIZED;
    return call(bound.next(), context, &serialized, worker);
}

// For the fences inside the library's collectives.
Word fence_worker(Bound bound, ucp_worker_h worker) {
    if (worker != worker_without_fences.load(std::memory_order_relaxed)) {
        return call(bound.next(), worker);
    }
    library_quiet(open_mpi::default_context());
    return UCS_OK;
}

} // namespace

bool fence_would_wait() {
    const char* mode = ucx_setting("FENCE_MODE");
    if (mode != nullptr && ::strcasecmp(mode, "auto") != 0) {
        return ::strcasecmp(mode, "strong") == 0;
    }
    unsigned major = 0;
    unsigned minor = 0;
    unsigned patch = 0;
    ucx_version(&major, &minor, &patch);
    return UCP_VERSION(major, minor) >= UCP_VERSION(1U, 16U);
}

void* ucx_wrapper_for(const char* name) {
    if (!wrapped_library()) {
        return nullptr;
    }
    const std::string_view wanted = name;
    return wanted == "ucp_worker_create"  ? reinterpret_cast<void*>(create_worker)
           : wanted == "ucp_worker_fence" ? reinterpret_cast<void*>(fence_worker)
                                          : nullptr;
}

} // namespace fathom::shmem
