// variance-rough close|fork|loader: treats a process that the probe is counting in roughly.
#define _GNU_SOURCE
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void work(double seconds) {
    sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    const clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC);
    while (clock() < end) {
        for (volatile int step = 0; step < 200000; ++step) {
        }
        sem_post(&semaphore);
        sem_wait(&semaphore);
    }
}

// Each number that the probe could have held becomes a file that shows a read, and a close.
static void reuse_descriptors(void) {
    enum { numbers = 1024 };
    printf("first descriptor %d\n", open("/dev/null", O_RDONLY));
    closefrom(STDERR_FILENO + 1);
    const int file = open("/proc/self/exe", O_RDONLY);
    for (int number = file + 1; number < numbers; ++number) {
        dup2(file, number);
    }
    work(0.25);
    int closed = 0;
    for (int number = file; number < numbers; ++number) {
        closed += fcntl(number, F_GETFD) != 0;
    }
    printf("%ld bytes read, %d closed\n", lseek(file, 0, SEEK_CUR), closed);
}

static void work_in_child(pid_t child) {
    if (child == 0) {
        work(0.25);
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    printf("child gave %d\n", status);
}

static pthread_barrier_t meeting;

static int hold_loader(struct dl_phdr_info* object, size_t size, void* unused) {
    (void)object, (void)size, (void)unused;
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    return 1;
}

static void* enter_loader(void* unused) {
    dl_iterate_phdr(hold_loader, NULL);
    return unused;
}

// Recording begins while another thread has the loader's lock, and waits for this one.
static void work_while_loader_is_held(void) {
    pthread_t thread;
    pthread_barrier_init(&meeting, NULL, 2);
    pthread_create(&thread, NULL, enter_loader, NULL);
    pthread_barrier_wait(&meeting);
    work(0.3);
    pthread_barrier_wait(&meeting);
    pthread_join(thread, NULL);
}

int main(int count, char** words) {
    const char* manner = count > 1 ? words[1] : "";
    if (strcmp(manner, "loader") == 0) {
        work_while_loader_is_held();
        return 0;
    }
    work(0.3);
    if (strcmp(manner, "close") == 0) {
        reuse_descriptors();
    } else if (strcmp(manner, "fork") == 0) {
        work_in_child(fork());
        work_in_child(_Fork());
    }
    return 0;
}
