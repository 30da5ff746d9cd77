// brief exit|kill|exec|fork|lock|ask [SHELL-COMMAND]: works at a barrier for just long enough to be
// recorded. Then it ends in that way; `lock` has all its memory locked, and it and `ask` run the
// command before they end.
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

__attribute__((noinline)) static void briefly(void) {
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 1);
    while (clock() < CLOCKS_PER_SEC / 5) {
        for (volatile int step = 0; step < 100000; ++step) {
        }
        pthread_barrier_wait(&barrier);
    }
}

int main(int count, char** words) {
    const char* way = count > 1 ? words[1] : "exit";
    const int locks = strcmp(way, "lock") == 0;
    if (locks && mlockall(MCL_CURRENT | MCL_FUTURE) != 0) {
        return 77;
    }
    briefly();
    if (locks) {
        mlockall(MCL_CURRENT);
    }
    if (strcmp(way, "kill") == 0) {
        raise(SIGKILL);
    }
    if (strcmp(way, "exec") == 0) {
        execl("/bin/sh", "sh", "-c", words[2], NULL);
    }
    if (strcmp(way, "fork") == 0 && fork() == 0) {
        pause();
    }
    // NOLINTNEXTLINE(bugprone-command-processor): the test supplies it
    return (locks || strcmp(way, "ask") == 0) && system(words[2]) != 0;
}
