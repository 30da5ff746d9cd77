// The --gres option of the running sbatch, salloc or srun.
#include "plugins/slurm/client/gres_option.hpp"

#include <dlfcn.h>

namespace fathom::slurm {

// This is the call that Slurm offers its cli_filter plugins. It keeps the options opaque, so the
// SPANK plugin stays independent of Slurm's micro release.
std::string gres_option() {
    void* options = ::dlsym(RTLD_DEFAULT, "opt");
    const auto get =
        reinterpret_cast<char* (*)(void*, const char*)>(::dlsym(RTLD_DEFAULT, "slurm_option_get"));
    const auto release = reinterpret_cast<void (*)(char**)>(::dlsym(RTLD_DEFAULT, "slurm_xfree"));
    char* value = options != nullptr && get != nullptr && release ? get(options, "gres") : nullptr;
    if (value == nullptr) {
        return "";
    }
    std::string text = value;
    release(&value);
    return text;
}

} // namespace fathom::slurm
