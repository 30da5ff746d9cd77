// All that the preload knows of Open MPI's insides, and the releases for which it holds.
#include "spank/shmem/preload/open_mpi.hpp"

#include "spank/shmem/preload/process.hpp"

#include <dlfcn.h>
#include <ucp/api/ucp.h>
#include <ucs/debug/log_def.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

// See next.cpp.
#pragma weak dlsym

namespace fathom::shmem::open_mpi {
namespace {

struct Series {
    Release first;
    Release last;
};

// Before adding a release, run the cluster tests on it, and see in its source that the
// structures below still match and that shmem_team_create_ctx is still unimplemented.
constexpr std::array tested{Series{{4, 1, 4}, {4, 1, 8}}, Series{{5, 0, 0}, {5, 0, 11}}};

// ucp_peer_t, and the start of mca_spml_ucx_ctx_t.
struct UcxPeer {
    ucp_ep_h endpoint;
    void* keys;
    std::size_t key_count;
};
struct UcxContext {
    ucp_worker_h* workers;
    UcxPeer* peers;
};

// The start of opal_common_ucx_module_t.
struct UcxSettings {
    int output;
    int verbose;
    int progress_iterations;
};

// mca_memheap_base_module_t.
struct HeapModule {
    std::array<void*, 2> before_allocate;
    int (*allocate)(std::size_t, void**);
    std::array<void*, 2> before_free;
    int (*free)(void*);
    std::array<void*, 5> before_size;
    long size;
};

const HeapModule* heap_module;
UcxSettings* settings;
Context* default_handle;
void (*run_loop)();
int (*register_hook)(int (*)());
const bool* is_initialized;
decltype(&ucp_worker_progress) progress_worker;
decltype(&ucp_ep_flush_nbx) flush_endpoint;
decltype(&ucp_ep_print_info) describe_endpoint;
decltype(&ucp_request_free) free_request;
decltype(&ucs_log_push_handler) push_log_handler;

template <typename Pointer>
bool assign(Pointer& pointer, void* address) {
    pointer = reinterpret_cast<Pointer>(address);
    return address != nullptr;
}

bool leaves_ucx(const char* variable) {
    const char* choice = std::getenv(variable);
    return choice != nullptr && std::strcmp(choice, "ucx") != 0;
}

ucs_log_func_rc_t drop_leaked_keys(const char*, unsigned, const char*, ucs_log_level_t,
                                   const ucs_log_component_config_t*, const char* format,
                                   va_list arguments) {
    std::array<char, 256> line{};
    std::vsnprintf(line.data(), line.size(), format, arguments);
    const bool is_leaked_key = std::strstr(line.data(), "not returned to mpool ucp_rkeys");
    return is_leaked_key ? UCS_LOG_FUNC_RC_STOP : UCS_LOG_FUNC_RC_CONTINUE;
}

} // namespace

std::optional<Release> release() {
    int (*describe)(char*, int*) = nullptr;
    if (!wrapped_library() || !assign(describe, find_in_library("PMPI_Get_library_version"))) {
        return std::nullopt;
    }
    std::array<char, 8192> text{};
    int length = 0;
    describe(text.data(), &length);
    constexpr std::string_view prefix = "Open MPI v";
    std::string_view rest(text.data());
    if (!rest.starts_with(prefix)) {
        return std::nullopt;
    }
    rest.remove_prefix(prefix.size());
    Release found;
    for (int* part : {&found.major, &found.minor, &found.patch}) {
        *part = static_cast<int>(take_number(rest));
        rest.remove_prefix(rest.starts_with('.') ? 1 : 0);
    }
    return found;
}

bool is_tested(Release release) {
    for (const Series& series : tested) {
        if (series.first <= release && release <= series.last) {
            return true;
        }
    }
    return false;
}

bool has_started() {
    return assign(is_initialized, find_in_library("oshmem_shmem_initialized")) && *is_initialized;
}

bool has_untested_components() {
    return leaves_ucx("OMPI_MCA_spml") || leaves_ucx("OMPI_MCA_atomic");
}

bool bind() {
    // A program that names SHMEM_CTX_DEFAULT holds the copy that the library fills in.
    return assign(progress_worker, find_in_library("ucp_worker_progress")) &&
           assign(flush_endpoint, find_in_library("ucp_ep_flush_nbx")) &&
           assign(describe_endpoint, find_in_library("ucp_ep_print_info")) &&
           assign(free_request, find_in_library("ucp_request_free")) &&
           assign(push_log_handler, find_in_library("ucs_log_push_handler")) &&
           (assign(default_handle, ::dlsym(RTLD_DEFAULT, "oshmem_ctx_default")) ||
            assign(default_handle, find_in_library("oshmem_ctx_default"))) &&
           assign(settings, find_in_library("opal_common_ucx")) &&
           assign(run_loop, find_in_library("opal_progress")) &&
           assign(register_hook, find_in_library("opal_progress_register")) &&
           assign(heap_module, find_in_library("mca_memheap")) && has_started();
}

Context default_context() {
    return *default_handle;
}

void* allocate_alone(std::size_t bytes) {
    void* block = nullptr;
    return heap_module->allocate(bytes, &block) == 0 ? block : nullptr;
}

void free_alone(void* block) {
    heap_module->free(block);
}

std::size_t heap_size() {
    return heap_module->size;
}

const void* worker_of(Context context) {
    return static_cast<UcxContext*>(context)->workers[0];
}

// UCX 1.13 tells its transports only as text, with a line such as "lane[0]: 1:tcp/eth0 -> ... am".
bool uses_tcp_for(unsigned pe) {
    std::array<char, 4096> text{};
    if (std::FILE* stream = ::fmemopen(text.data(), text.size() - 1, "w")) {
        describe_endpoint(static_cast<UcxContext*>(default_context())->peers[pe].endpoint, stream);
        std::fclose(stream);
    }
    char* rest = text.data();
    while (const char* line = ::strsep(&rest, "\n")) {
        if (std::strstr(line, ":tcp/") != nullptr && std::strstr(line, " am ") != nullptr) {
            return true;
        }
    }
    return false;
}

void progress() {
    run_loop();
}

void progress_more_often() {
    int usual = 100;
    if (value_of("OMPI_MCA_opal_common_ucx_progress_iterations").empty()) {
        std::atomic_ref(settings->progress_iterations).compare_exchange_strong(usual, 4);
    }
}

void add_to_progress(int (*hook)()) {
    register_hook(hook);
}

bool has_contexts() {
    return *is_initialized;
}

int progress(Context context) {
    return static_cast<int>(progress_worker(static_cast<UcxContext*>(context)->workers[0]));
}

void flush(Context context, std::span<const unsigned> pes) {
    // On the default context, any thread's progress may run the callback.
    std::atomic<int> under_way = 0;
    ucp_request_param_t when_done{};
    when_done.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA;
    when_done.user_data = &under_way;
    when_done.cb.send = [](void* request, ucs_status_t, void* count) {
        free_request(request);
        --*static_cast<std::atomic<int>*>(count);
    };
    const UcxPeer* peers = static_cast<UcxContext*>(context)->peers;
    for (const unsigned pe : pes) {
        // An endpoint that has failed is for the library's quiet to report.
        if (UCS_PTR_IS_PTR(flush_endpoint(peers[pe].endpoint, &when_done))) {
            ++under_way;
        }
    }
    while (under_way > 0) {
        if (progress(context) == 0) {
            progress();
        }
    }
}

void hide_warnings_of_leaked_keys() {
    push_log_handler(drop_leaked_keys);
}

} // namespace fathom::shmem::open_mpi
