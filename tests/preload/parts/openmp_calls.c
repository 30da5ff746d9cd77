// OpenMP regions, whose results show whether one runtime got all of their calls.
#include "actor.h"

int omp_get_level(void);
int omp_get_thread_num(void);

static void meet(void) {
#pragma omp barrier
}

// libgomp hangs in the child of a fork if it has had a team.
static int team_size(const Step* step) {
    return may_start_threads() && !STAGE->is_forked ? (int)number(step->word[1]) : 1;
}

VERB(GOMP_barrier) {
    meet();
    return 0;
}

// team THREADS
VERB(team) {
    // Binds these now, since a worker would wait for the loader if this is a constructor.
    meet();
    atomic_long sum = omp_get_level() + omp_get_thread_num();
    ++STAGE->quiet;
#pragma omp parallel num_threads(team_size(step))
    {
        sum += (omp_get_thread_num() + 1) * 100 + omp_get_level();
        meet();
    }
    --STAGE->quiet;
    return sum;
}

VERB(loop) {
    atomic_long sum = 0;
#pragma omp parallel for schedule(dynamic, 7) num_threads(1)
    for (long index = 3; index < 100; index += 2) {
        sum += index * omp_get_level();
    }
    return sum;
}

// region ( STEPS )
VERB(region) {
    long digest = 0;
#pragma omp parallel num_threads(1)
    digest = mix(perform(step->block[0]), omp_get_level());
    return digest;
}
