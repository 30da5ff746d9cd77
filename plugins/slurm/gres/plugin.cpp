// The symbols of gres/vfpga that Slurm loads. No exception gets past this file.
#include "gres/board.hpp"
#include "plugins/gres/node.hpp"

#include <dlfcn.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "plugins/slurm/internals.hpp"

extern "C" {
#include "src/common/run_in_daemon.h"
#include "src/slurmd/slurmd/slurmd.h"
}

// Volatile, so that a test can change it in the file.
extern "C" [[gnu::visibility("default")]] const volatile std::uint32_t fathom_built_for =
    SLURM_VERSION_NUMBER;

namespace fathom::slurm {
namespace {

struct xlist* devices = nullptr;

// Any of Slurm's own plugins has it.
std::uint32_t installed_release() noexcept {
    void* stock = ::dlopen(STOCK_PLUGIN, RTLD_LAZY);
    if (stock == nullptr) {
        return fathom_built_for;
    }
    const auto* found = static_cast<const std::uint32_t*>(::dlsym(stock, "plugin_version"));
    const std::uint32_t release = found != nullptr ? *found : fathom_built_for;
    ::dlclose(stock);
    return release;
}

const std::uint32_t installed = installed_release();

// In another release than its own, the plugin does nothing and reads none of Slurm's structures.
bool is_active() {
    return installed == fathom_built_for;
}

template <typename Work>
void logging_failure(Work work) noexcept {
    if (const Status done = without_exceptions(work); !done) {
        error("fathom: %s", done.error().message.c_str());
    }
}

Status load_boards(struct xlist* records) {
    std::vector<gres::Line> lines;
    for_each<gres_slurmd_conf_t>(records, [&](const gres_slurmd_conf_t& record) {
        if (text_of(record.name) == vfpga::gres_name && record.count > 0) {
            lines.push_back({text_of(record.type_name), static_cast<unsigned>(record.count),
                             text_of(record.file)});
        }
    });
    // slurmctld loads this plugin too, and a symbol of slurmd's would keep it from that.
    const auto* daemon = static_cast<slurmd_conf_t**>(::dlsym(RTLD_DEFAULT, "conf"));
    return gres::load_boards(daemon != nullptr ? text_of((*daemon)->node_name) : "", lines);
}

// Slurm allows a file if any of its slots is the step's.
Status list_devices(const std::string& boards) {
    FREE_NULL_LIST(devices);
    devices = list_create(destroy_gres_device);
    for (const auto& [slot, path] : gres::receive_boards(boards)) {
        struct stat file {};
        // Slurm fails every step on the node if it cannot restrict a listed file.
        if (::stat(path.c_str(), &file) == 0 && (S_ISCHR(file.st_mode) || S_ISBLK(file.st_mode))) {
            auto* device = static_cast<gres_device_t*>(xmalloc(sizeof(gres_device_t)));
            device->index = static_cast<int>(slot);
            device->dev_num = static_cast<int>(slot);
            device->dev_desc = {major(file.st_rdev), minor(file.st_rdev),
                                S_ISCHR(file.st_mode) ? DEV_TYPE_CHAR : DEV_TYPE_BLOCK};
            device->path = xstrdup(path.c_str());
            list_append(devices, device);
        }
    }
    return {};
}

void note_slots(bitstr_t* allocated, std::uint64_t count) noexcept {
    if (!is_active()) {
        return;
    }
    logging_failure([&] {
        std::vector<unsigned> slots;
        for_each_bit(allocated, [&](unsigned slot) { slots.push_back(slot); });
        if (running_in_slurmstepd()) {
            gres::pass_on_slots(slots, count > 0);
        }
        return Status();
    });
}

} // namespace
} // namespace fathom::slurm

using namespace fathom::slurm;

#pragma GCC visibility push(default)
extern "C" {

extern const char plugin_name[] = "Fathom's virtual FPGAs";
extern const char plugin_type[] = "gres/vfpga";
// Slurm must not skip this plugin after an upgrade: a newer slurmd would then read the boards in
// gres.conf itself, and refuse to start because their slots name the same file.
extern const std::uint32_t plugin_version = installed;

int init() {
    return SLURM_SUCCESS;
}

int fini() {
    FREE_NULL_LIST(devices);
    return SLURM_SUCCESS;
}

// A failure would stop slurmd. Instead each step with slots is refused, with the reason.
int gres_p_node_config_load(struct xlist* records, node_config_load_t* node) {
    if (!is_active()) {
        error("fathom: no board is set up until Fathom is built for this release of Slurm");
    } else if (node->in_slurmd) {
        logging_failure([&] { return load_boards(records); });
    }
    return SLURM_SUCCESS;
}

void gres_p_send_stepd(buf_t* buffer) {
    if (is_active()) {
        const std::string& text = fathom::gres::boards_text();
        packmem(const_cast<char*>(text.data()), text.size(), buffer);
    }
}

void gres_p_recv_stepd(buf_t* buffer) {
    char* text = nullptr;
    std::uint32_t size = 0;
    if (is_active() && unpackmem_ptr(&text, &size, buffer) == SLURM_SUCCESS) {
        logging_failure([&] { return list_devices({text, text + size}); });
    }
}

struct xlist* gres_p_get_devices() {
    return devices;
}

void gres_p_job_set_env(char***, bitstr_t* slots, std::uint64_t count, gres_internal_flags_t) {
    note_slots(slots, count);
}

void gres_p_step_set_env(char***, bitstr_t* slots, std::uint64_t count, gres_internal_flags_t) {
    note_slots(slots, count);
}

// Slurm requires the rest, under the names of its various releases, and ignores what they leave.
void gres_p_task_set_env() {}
void gres_p_step_hardware_init() {}
void gres_p_step_hardware_fini() {}
void gres_p_epilog_set_env() {}
void gres_p_prep_set_env() {}

void* gres_p_epilog_build_env() {
    return nullptr;
}

void* gres_p_prep_build_env() {
    return nullptr;
}

int gres_p_get_job_info() {
    return EINVAL;
}

int gres_p_get_step_info() {
    return EINVAL;
}
}
#pragma GCC visibility pop
