// select_cons_tres.so: stands in for the stock plugin of that name, which it loads.
//
// slurmd, srun and every other client of libslurm load the select plugin too, so this file links
// libc alone and does nothing of its own. In slurmctld it also loads Fathom's core.
//
// It keeps the stock plugin's name and id: Slurm saves the id with each job, and drops the jobs
// whose plugin is gone.
#define _GNU_SOURCE
#include <slurm/slurm.h>

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

EXPORT const char plugin_name[] = "Fathom, around the stock cons_tres plugin";
EXPORT const char plugin_type[] = "select/cons_tres";
EXPORT const uint32_t plugin_id = 109;
EXPORT const uint32_t plugin_version = SLURM_VERSION_NUMBER;

extern int slurm_error(const char* format, ...);

static void* stock;
static void* (*intercept)(const char* name, void* stock_function);

static void load_core(void) {
    Dl_info self;
    if (dladdr(plugin_name, &self) == 0) {
        return;
    }
    const int folder_length = (int)(strrchr(self.dli_fname, '/') - self.dli_fname);
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%.*s/fathom_planner.so", folder_length, self.dli_fname);
    // Bound at once: a symbol that this slurmctld lacks fails here, and not in mid-schedule.
    void* core = dlopen(path, RTLD_NOW);
    intercept = core != NULL ? dlsym(core, "fathom_intercept") : NULL;
    if (intercept == NULL) {
        slurm_error("fathom: scheduling as stock Slurm, without records: %s", dlerror());
    }
}

EXPORT int init(void) {
    stock = dlopen(STOCK_PLUGIN, RTLD_LAZY);
    int (*stock_init)(void) = stock != NULL ? dlsym(stock, "init") : NULL;
    if (stock_init == NULL) {
        slurm_error("fathom: cannot load Slurm's own select plugin: %s", dlerror());
        return SLURM_ERROR;
    }
    if (dlsym(RTLD_DEFAULT, "lock_slurmctld") != NULL) {
        load_core();
    }
    return stock_init();
}

// Slurm ignores the result, and later releases declare none.
EXPORT int fini(void) {
    void (*stock_fini)(void) = dlsym(stock, "fini");
    stock_fini();
    return SLURM_SUCCESS;
}

typedef void (*Function)(void);

static Function resolve(const char* name) {
    void* function = dlsym(stock, name);
    return intercept != NULL ? intercept(name, function) : function;
}

// Slurm looks each function up with dlsym after init(), and dlsym runs an indirect function's
// resolver. Slurm thus gets the stock function itself, or the core's: no signature is needed, no
// assembly for any architecture, and no time in between.
#define FORWARD(name)                                                                              \
    __attribute__((used)) static Function resolve_##name(void) {                                   \
        return resolve(#name);                                                                     \
    }                                                                                              \
    EXPORT void name(void) __attribute__((ifunc("resolve_" #name)));

#include "forwarders.inc"
