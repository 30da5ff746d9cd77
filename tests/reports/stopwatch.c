// A SPANK plugin that logs when it is loaded and when each hook runs. With one copy ahead of Fathom
// in plugstack.conf and one behind it, the differences are Fathom's time.
#include <slurm/spank.h>

#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

SPANK_PLUGIN(stopwatch, 1)

static int stamp(const char* hook) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const int log = open("/run/cluster/tmp/stopwatch", O_WRONLY | O_APPEND | O_CLOEXEC);
    dprintf(log, "%d %s %.3f\n", getpid(), hook, time.tv_sec * 1e3 + time.tv_nsec / 1e6);
    close(log);
    return 0;
}

__attribute__((constructor)) static void loaded(void) {
    stamp("load");
}

#define HOOK(name)                                                                                 \
    int slurm_spank_##name(spank_t handle, int count, char** words) {                              \
        (void)handle, (void)count, (void)words;                                                    \
        return stamp(#name);                                                                       \
    }

HOOK(init)
HOOK(init_post_opt)
HOOK(task_init)
HOOK(task_exit)
HOOK(exit)
