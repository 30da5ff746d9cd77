// Prints what a careless preload would change, from a process that the probe is recording. In C,
// so that it builds for musl too.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static sem_t semaphore;
static sem_t about_to_read;

// Returns how often errno changed in a call that succeeded.
static int wait_busily(double seconds) {
    int changes = 0;
    const clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC);
    while (clock() < end) {
        errno = EDOM;
        sem_post(&semaphore);
        sem_wait(&semaphore);
        changes += errno != EDOM;
    }
    return changes;
}

static void say_cancelled(void* unused) {
    (void)unused;
    puts("cleanup ran");
}

static void* block_in_read(void* pipe_ends) {
    char byte = 0;
    wait_busily(0.05);
    pthread_cleanup_push(say_cancelled, NULL);
    sem_post(&about_to_read);
    printf("read gave %zd\n", read(*(int*)pipe_ends, &byte, 1));
    pthread_cleanup_pop(0);
    return NULL;
}

int main(void) {
    sem_init(&semaphore, 0, 0);
    sem_init(&about_to_read, 0, 0);
    printf("errno changed %d times\n", wait_busily(0.3));
    printf("MPI is %s\n", dlsym(RTLD_DEFAULT, "MPI_Init") != NULL ? "there" : "absent");
    printf("first descriptor %d\n", open("/dev/null", O_RDONLY));
    const int closed = close(-1);
    printf("close gave %d, errno %d\n", closed, errno);
    pthread_mutex_t mutex;
    pthread_mutexattr_t checked;
    pthread_mutexattr_init(&checked);
    pthread_mutexattr_settype(&checked, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&mutex, &checked);
    pthread_mutex_lock(&mutex);
    printf("a second lock gave %d after %.1f\n", pthread_mutex_lock(&mutex), 0.5);
    fprintf(stdout, "%.2f %d %s %.2Lf %d %d %d %d %.2f\n", 1.5, 2, "three", 4.5L, 5, 6, 7, 8, 9.5);

    int pipe_ends[2];
    pthread_t thread;
    if (pipe(pipe_ends) != 0 || pthread_create(&thread, NULL, block_in_read, pipe_ends) != 0) {
        return 1;
    }
    fflush(stdout);
    if (fork() == 0) {
        _exit(wait_busily(0.15));
    }
    int status = 0;
    wait(&status);
    printf("child gave %d\n", WEXITSTATUS(status));
    // Any earlier, the thread would be cancelled in sem_wait, where it has nothing to clean up.
    sem_wait(&about_to_read);
    pthread_cancel(thread);
    pthread_join(thread, NULL);
    return 7;
}
