// filtered WORD...: does these in turn, and then prints "done".
//   clone, files, prctl, all   choose what the next filter kills: clone; that and openat; that and
//                              prctl; or all but a few calls
//   by-prctl, by-syscall, by-library, by-pointer, strict   set it in that way
//   try     only tries whether the kernel has filters
//   thread  starts a thread that works until the program ends
//   work    works at a semaphore for long enough to be recorded
//   root    changes the root to the present folder
//   exec    executes the remaining words
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static struct sock_filter code[32];
static struct sock_fprog filter = {0, code};
static long rounds;
static _Atomic int has_started;

static void add(struct sock_filter instruction) {
    code[filter.len++] = instruction;
}

// The list ends with -1.
static void choose(unsigned listed, unsigned others, const int* calls) {
    filter.len = 0;
    add((struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0));
    for (; *calls >= 0; ++calls) {
        add((struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, *calls, 0, 1));
        add((struct sock_filter)BPF_STMT(BPF_RET | BPF_K, listed));
    }
    add((struct sock_filter)BPF_STMT(BPF_RET | BPF_K, others));
}

static void forbid(int also) {
    choose(SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW, (int[]){SYS_clone, also, -1});
}

static int kill_openat_by_library(void) {
    void* library = dlopen("libseccomp.so.2", RTLD_LAZY);
    void* (*init)(unsigned) = dlsym(library, "seccomp_init");
    int (*add_rule)(void*, unsigned, int, unsigned, ...) = dlsym(library, "seccomp_rule_add");
    int (*load)(void*) = dlsym(library, "seccomp_load");
    void* rules = init(SECCOMP_RET_ALLOW);
    return add_rule(rules, SECCOMP_RET_KILL_PROCESS, SYS_openat, 0) != 0 || load(rules) != 0;
}

static void work(long count) {
    sem_t ready;
    sem_init(&ready, 0, 0);
    for (long round = 0; round < count; ++round) {
        for (volatile int step = 0; step < 100000; ++step) {
        }
        sem_post(&ready);
        sem_wait(&ready);
    }
}

static void* keep_working(void* unused) {
    has_started = 1;
    work(1L << 40);
    return unused;
}

// Reading the CPU clock is a system call, so the rounds of 0.3 s are counted beforehand.
static void count_rounds(void) {
    for (const clock_t end = clock() + CLOCKS_PER_SEC / 50; clock() < end; rounds += 15) {
        for (volatile int step = 0; step < 100000; ++step) {
        }
    }
}

static long set_filter(const char* way) {
    if (strcmp(way, "by-prctl") == 0) {
        return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
    }
    if (strcmp(way, "by-syscall") == 0) {
        return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter);
    }
    if (strcmp(way, "by-pointer") == 0) {
        int (*pointer)(int, ...) = dlsym(RTLD_DEFAULT, "prctl");
        return pointer(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
    }
    if (strcmp(way, "by-library") == 0) {
        return kill_openat_by_library();
    }
    return strcmp(way, "strict") == 0 ? prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) : -1;
}

int main(int count, char** words) {
    count_rounds();
    prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
    int is_strict = 0;
    for (int index = 1; index < count; ++index) {
        const char* word = words[index];
        pthread_t thread;
        is_strict |= strcmp(word, "strict") == 0;
        if (strcmp(word, "clone") == 0) {
            forbid(-1);
        } else if (strcmp(word, "files") == 0) {
            forbid(SYS_openat);
        } else if (strcmp(word, "prctl") == 0) {
            forbid(SYS_prctl);
        } else if (strcmp(word, "all") == 0) {
            choose(SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS,
                   (int[]){SYS_write, SYS_exit_group, -1});
        } else if (strcmp(word, "try") == 0) {
            syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1L, NULL);
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL);
        } else if (strcmp(word, "thread") == 0) {
            pthread_create(&thread, NULL, keep_working, NULL);
            while (!has_started) {
            }
        } else if (strcmp(word, "work") == 0) {
            work(rounds);
        } else if (strcmp(word, "root") == 0) {
            if (chroot(".") != 0) {
                return EXIT_FAILURE;
            }
        } else if (strcmp(word, "exec") == 0) {
            return execvp(words[index + 1], words + index + 1);
        } else if (set_filter(word) != 0) {
            return EXIT_FAILURE;
        }
    }
    const int has_failed = write(STDOUT_FILENO, "done\n", 5) != 5;
    // Strict mode allows only the end of a thread.
    return is_strict ? (int)syscall(SYS_exit, has_failed) : has_failed;
}
