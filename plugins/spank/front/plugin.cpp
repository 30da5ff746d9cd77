// spank_fathom.so: the symbols that Slurm loads.
//
// Loading the core would be a tenth of a submission. So this file needs libc alone, and in sbatch
// and salloc it loads the core only for a job that asks for something of Fathom's.
#include "plugins/slurm/client/gres_option.hpp"
#include "plugins/spank/core.hpp"
#include "plugins/spank/offers.hpp"

#include <dlfcn.h>
#include <slurm/slurm_version.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace fathom::spank {
namespace {

std::span<char*> plugstack_arguments;
const Core* core = nullptr;

// Jobs go on without the core, as they do without an "optional" plugin.
bool load_core() {
    Dl_info self{};
    if (core != nullptr || ::dladdr(static_cast<void*>(&core), &self) == 0) {
        return core != nullptr;
    }
    // plugstack.conf may name a link to this file.
    std::array<char, PATH_MAX> path{};
    char* slash =
        ::realpath(self.dli_fname, path.data()) ? std::strrchr(path.data(), '/') : nullptr;
    if (slash != nullptr) {
        (void)std::snprintf(slash, path.end() - slash, "/fathom_spank_core.so");
    }
    void* module = ::dlopen(path.data(), RTLD_LAZY);
    core = module ? static_cast<const Core*>(::dlsym(module, "fathom_spank_core")) : nullptr;
    if (core == nullptr) {
        slurm_error("fathom: its options have no effect: %s", ::dlerror());
        return false;
    }
    core->begin(plugstack_arguments);
    return true;
}

int on_option(int offer, const char* value, int remote) {
    // scrontab parses the options of plugins, but neither finishes them nor sends them with a job.
    if (std::strcmp(program_invocation_short_name, "scrontab") == 0) {
        slurm_error("fathom: Slurm does not pass --%s on from #SCRON lines; give it to srun or "
                    "sbatch in the entry's command",
                    offers[offer].name);
        return -1;
    }
    return load_core() ? core->take_option(offer, value, remote) : 0;
}

// In every context, since Slurm passes on only the options that both ends know.
void register_options(spank_t handle) {
    for (int index = 0; const Offer& offer : offers) {
        spank_option option{const_cast<char*>(offer.name),
                            const_cast<char*>(offer.form),
                            const_cast<char*>(offer.help),
                            offer.bare_value != nullptr ? 2 : 1,
                            index++,
                            on_option};
        if (const auto code = spank_option_register(handle, &option); code != ESPANK_SUCCESS) {
            slurm_error("fathom: cannot offer --%s: %s", offer.name, spank_strerror(code));
        }
    }
}

const char* variable_prefix() {
    if (spank_context() == S_CTX_LOCAL) {
        return "SLURM_";
    }
    return std::strstr(program_invocation_short_name, "salloc") ? "SALLOC_" : "SBATCH_";
}

// Lets environment variables stand in for options that are not typed.
void read_option_variables() {
    for (const Offer& offer : offers) {
        const Variable variable(variable_prefix(), offer, Variable::Case::upper);
        if (const char* typed = std::getenv(variable.name())) {
            ::setenv(carrier_of(offer).name(), typed, 1);
        }
    }
}

int forward(void (*Core::*hook)(spank_t), spank_t handle) {
    if (core != nullptr) {
        (core->*hook)(handle);
    }
    return 0;
}

} // namespace
} // namespace fathom::spank

using namespace fathom::spank;

#pragma GCC visibility push(default)
extern "C" {

// SPANK_PLUGIN() would give these internal linkage in C++.
extern const char plugin_name[] = "fathom";
extern const char plugin_type[] = "spank";
extern const unsigned int plugin_version = SLURM_VERSION_NUMBER;
extern const unsigned int spank_plugin_version = 1;

int slurm_spank_init(spank_t handle, int count, char** arguments) {
    const spank_context_t context = spank_context();
    if (context == S_CTX_SLURMD || context == S_CTX_JOB_SCRIPT) {
        return 0;
    }
    plugstack_arguments = {arguments, static_cast<std::size_t>(count)};
    if (context != S_CTX_ALLOCATOR) {
        load_core();
    }
    if (context != S_CTX_REMOTE) {
        read_option_variables();
    }
    register_options(handle);
    return 0;
}

int slurm_spank_init_post_opt(spank_t handle, int, char**) {
    if (spank_context() == S_CTX_ALLOCATOR && std::strstr(fathom::slurm::gres_option(), "vfpga")) {
        load_core();
    }
    return forward(&Core::after_options, handle);
}

int slurm_spank_task_init(spank_t handle, int, char**) {
    return forward(&Core::begin_task, handle);
}

int slurm_spank_task_exit(spank_t handle, int, char**) {
    return forward(&Core::end_task, handle);
}

int slurm_spank_exit(spank_t handle, int, char**) {
    return forward(&Core::end, handle);
}
}
#pragma GCC visibility pop
