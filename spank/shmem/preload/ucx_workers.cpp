// Lets the UCX worker of a private context pass from thread to thread. A UCX that was built with
// assertions, as Debian 13's is, otherwise aborts when a second thread uses it.
#include "spank/shmem/preload/ucx_workers.hpp"

#include <dlfcn.h>
#include <ucp/api/ucp.h>

namespace {

// A caller that was loaded with RTLD_LOCAL has its UCX where RTLD_NEXT does not look.
void* definition_for(const void* caller, const char* name) {
    void* found = ::dlsym(RTLD_NEXT, name);
    Dl_info object{};
    if (found != nullptr || ::dladdr(caller, &object) == 0) {
        return found;
    }
    void* library = ::dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (library != nullptr) {
        found = ::dlsym(library, name);
        ::dlclose(library);
    }
    return found;
}

} // namespace

extern "C" [[gnu::visibility("default")]] ucs_status_t
ucp_worker_create(ucp_context_h context, const ucp_worker_params_t* params,
                  ucp_worker_h* worker_p) {
    const auto create = reinterpret_cast<decltype(&ucp_worker_create)>(
        definition_for(__builtin_return_address(0), "ucp_worker_create"));
    if (create == nullptr) {
        return UCS_ERR_UNSUPPORTED;
    }
    if (!fathom::shmem::serializes_workers || params->thread_mode != UCS_THREAD_MODE_SINGLE) {
        return create(context, params, worker_p);
    }
    ucp_worker_params_t serialized = *params;
    serialized.thread_mode = UCS_THREAD_MODE_SERIALIZED;
    return create(context, &serialized, worker_p);
}
