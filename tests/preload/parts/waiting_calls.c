// Verbs that take locks and wait. With OLD_VERSIONS, those of condition variables as of glibc 2.2.
#include "actor.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#ifdef OLD_VERSIONS
#define OLD(name) __asm__(".symver " #name "," #name "@GLIBC_2.2.5")
OLD(pthread_cond_init);
OLD(pthread_cond_destroy);
OLD(pthread_cond_signal);
OLD(pthread_cond_wait);
OLD(pthread_cond_timedwait);
#endif

static const struct timespec long_ago = {1, 0};

VERB(mutex) {
    pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    long digest = pthread_mutex_lock(&mutex);
    digest = mix(digest, pthread_mutex_lock(&mutex));
    digest = mix(digest, pthread_mutex_timedlock(&mutex, &long_ago));
    return mix(digest, pthread_mutex_unlock(&mutex));
}

VERB(bad_deadline) {
    const struct timespec invalid = {0, -1};
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    long digest = pthread_mutex_clocklock(&mutex, CLOCK_THREAD_CPUTIME_ID, &long_ago);
    digest = mix(digest, pthread_rwlock_timedrdlock(&lock, &invalid));
    return mix(digest, pthread_rwlock_clockwrlock(&lock, CLOCK_MONOTONIC, &invalid));
}

VERB(rwlock) {
    pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    long digest = pthread_rwlock_wrlock(&lock);
    digest = mix(digest, pthread_rwlock_rdlock(&lock));
    pthread_rwlock_unlock(&lock);
    digest = mix(digest, pthread_rwlock_rdlock(&lock));
    return mix(digest, pthread_rwlock_timedwrlock(&lock, &long_ago));
}

VERB(spin_lock) {
    pthread_spinlock_t lock;
    pthread_spin_init(&lock, 0);
    const long result = pthread_spin_lock(&lock);
    return mix(result, pthread_spin_trylock(&lock));
}

VERB(semaphore) {
    sem_t semaphore;
    sem_init(&semaphore, 0, 1);
    const long result = sem_wait(&semaphore);
    return mix(result, sem_timedwait(&semaphore, &long_ago));
}

VERB(barrier) {
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 1);
    return pthread_barrier_wait(&barrier);
}

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    bool is_ready;
} Meeting;

static void* wake(void* argument) {
    Meeting* meeting = argument;
    pthread_mutex_lock(&meeting->mutex);
    meeting->is_ready = true;
    pthread_cond_signal(&meeting->changed);
    pthread_mutex_unlock(&meeting->mutex);
    return NULL;
}

VERB(condition) {
    Meeting meeting = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    pthread_t other;
    pthread_cond_init(&meeting.changed, NULL);
    pthread_mutex_lock(&meeting.mutex);
    long digest = pthread_cond_timedwait(&meeting.changed, &meeting.mutex, &long_ago);
    ++STAGE->quiet;
    if (may_start_threads() && pthread_create(&other, NULL, wake, &meeting) == 0) {
        while (!meeting.is_ready) {
            pthread_cond_wait(&meeting.changed, &meeting.mutex);
        }
        digest = mix(digest, pthread_join(other, NULL));
    }
    --STAGE->quiet;
    return mix(digest, pthread_cond_destroy(&meeting.changed));
}

static void* die_holding(void* mutex) {
    pthread_mutex_lock(mutex);
    return NULL;
}

VERB(dead_owner) {
    pthread_mutexattr_t robust;
    pthread_mutex_t mutex;
    pthread_t owner;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&mutex, &robust);
    if (!may_start_threads() || pthread_create(&owner, NULL, die_holding, &mutex) != 0) {
        return -1;
    }
    pthread_join(owner, NULL);
    const long result = pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    return mix(result, pthread_mutex_lock(&mutex));
}

// block read|semaphore: until the thread is cancelled, or a signal handler jumps.
VERB(block) {
    if (is(step->word[1], "read")) {
        int ends[2];
        char byte = 0;
        return pipe2(ends, O_CLOEXEC) == 0 ? read(ends[0], &byte, 1) : pause();
    }
    sem_t never;
    sem_init(&never, 0, 0);
    return sem_wait(&never);
}

ADDRESS_VERB(pthread_mutex_lock)
ADDRESS_VERB(pthread_cond_wait)
