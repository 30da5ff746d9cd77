#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2030,SC2031 # variance.bash and bats set them
# Each call reaches the definition that it would without the probe, and is seen or said not to be.
# cluster: --no-boards --nodes 1
load variance

setup() {
    enter_scratch
    preloads=("$probe")
    [[ ! -f ${probe%/*}/libfathom_shmem.so ]] || preloads+=("${probe%/*}/libfathom_shmem.so")
}

# with_mpi NAME [compiler's options] <SOURCE: the source may call iterate(), whose barrier is at line 4.
with_mpi() {
    {
        echo '#include <mpi.h>
            #include <time.h>
            static void iterate(void) { for (clock_t end = clock() + CLOCKS_PER_SEC / 4; clock() < end;)
                MPI_Barrier(MPI_COMM_WORLD); }'
        cat
    } | mpicxx.mpich -g -w -x c++ -o "$1" - -x none "${@:2}"
}

@test "the preloads name no library or version, and export nothing that a program could call" {
    local preload
    for preload in "${preloads[@]}"; do
        run ! grep -E 'NEEDED|VERNEED' <(readelf --dynamic "$preload")
        prints $'__asan_default_options\n__gmon_start__\nfathom_redirect_imports' \
            nm --dynamic --extern-only --defined-only --just-symbols "$preload"
    done
}

@test "under glibc 2.12 both preloads load, and the probe profiles" {
    conda_package oldest-sysroot
    local old=$FATHOM_CLUSTER/fathom/conda/oldest-sysroot/x86_64-conda-linux-gnu/sysroot
    gcc --sysroot="$old" -B"$old/usr/lib64" -L"$old"/{usr/,}lib64 -no-pie -pthread -x c -o old - <<<'
        #include <semaphore.h>
        #include <time.h>
        int main(void) {
            sem_t ready;
            sem_init(&ready, 0, 0);
            while (clock() < CLOCKS_PER_SEC / 3) sem_post(&ready), sem_wait(&ready);
            return 7;
        }'
    BEHIND=${preloads[1]-} run -7 profiled "$old/lib64/ld-linux-x86-64.so.2" --library-path "$old/lib64" ./old
    found "ranks 1" "map communication"
}

@test "plugins that are bound lazily each keep their own OpenMP runtime, also when opened anew" {
    local name
    gcc -g -O1 -fopenmp -fPIC -c -x c -o region.o - <<<'
        long sum(void) {
            long total = 0;
            #pragma omp parallel for num_threads(2) reduction(+ : total)
            for (int term = 1; term <= 100000; ++term) total += term;
            return total;
        }'
    for name in a b; do
        sed "s/libgomp.so.1/libgom$name.so.1/" "$(gcc -print-file-name=libgomp.so)" >libgom$name.so.1
        gcc -shared -o $name.so region.o ./libgom$name.so.1 -Wl,-z,lazy,-rpath,"$PWD"
    done
    gcc -x c -o host - <<<'
        #include <dlfcn.h>
        #include <time.h>
        int main(void) {
            dlopen("./libgoma.so.1", RTLD_LAZY), dlopen("./libgomb.so.1", RTLD_LAZY);
            for (int round = 0; round < 4; ++round) {
                void* plugin = dlopen(round % 2 ? "./a.so" : "./b.so", RTLD_LAZY);
                long (*sum)(void) = dlsym(plugin, "sum");
                for (clock_t end = clock() + CLOCKS_PER_SEC / 8; clock() < end;)
                    if (sum() != 5000050000) return 1;
                if (round < 2) dlclose(plugin);
            }
        }'
    OMP_WAIT_POLICY=passive profiled ./host
    found "map communication"
}

@test "a sequential stand-in for MPI keeps its callers, and the real one after it is profiled" {
    gcc -shared -fPIC -x c -o libseq.so - <<<'
        int MPI_Init(void) { return 41; } int MPI_Barrier(void) { return 42; } int MPI_Finalize(void) { return 43; }'
    gcc -shared -fPIC -x c -o serial.so - -x none ./libseq.so -Wl,-z,lazy <<<'
        int MPI_Init(void), MPI_Barrier(void), MPI_Finalize(void);
        int run(void) { return MPI_Init() != 41 || MPI_Barrier() != 42 || MPI_Finalize() != 43; }'
    with_mpi parallel.so -shared -fPIC -Wl,-z,lazy <<<'
        extern "C" int run() { return MPI_Init(0, 0) || (iterate(), MPI_Finalize()); }'
    gcc -x c -o host - <<<'
        #include <dlfcn.h>
        int run(const char* file) { return ((int (*)(void))dlsym(dlopen(file, RTLD_LAZY), "run"))(); }
        int main(void) { return run("./serial.so") || run("./parallel.so") || run("./serial.so"); }'
    profiled --mpi=pmi2 ./host
    found "site iterate .*:4\)" "partial false"
}

@test "a program keeps the old version of condition variables" {
    [[ $(uname -m) == x86_64 ]] || skip "only x86-64 has two"
    gcc -pthread -x c -o old - <<<'
        #include <errno.h>
        #include <pthread.h>
        __asm__(".symver pthread_cond_timedwait, pthread_cond_timedwait@GLIBC_2.2.5");
        int main(void) {
            /* The old kind is a single pointer, and the new one would write past it. */
            struct { void* condition; long after[8]; } old = {0};
            pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
            pthread_mutex_lock(&mutex);
            if (pthread_cond_timedwait((void*)&old, &mutex, &(struct timespec){1}) != ETIMEDOUT) return 1;
            for (int word = 0; word < 8; ++word) if (old.after[word]) return 2;
            return old.condition == 0;
        }'
    ./old
    srun --variance ./old
}

@test "weak references, addresses and another definition of printf are as without the probe" {
    gcc -shared -fPIC -x c -o libquiet.so - <<<'int printf(const char* format, ...) { return 42; }'
    gcc -fno-builtin -x c -o curious - -x none ./libquiet.so <<<'
        #define _GNU_SOURCE
        #include <dlfcn.h>
        #include <stdio.h>
        #include <unistd.h>
        __attribute__((weak)) void MPI_Init(), GOMP_barrier(), shmem_init();
        int main(void) {
            return MPI_Init || GOMP_barrier || shmem_init || dlsym(RTLD_DEFAULT, "GOMP_parallel") ||
                   dlsym(RTLD_DEFAULT, "read") != read || printf("%d", 1) != 42;
        }'
    prints "" env LD_PRELOAD="${preloads[*]}" ./curious
}

@test "a library's own functions keep their arguments, though they have the names of libc's" {
    local declared='int close(double, double), mtx_lock(long); double system(double, double, long, long, long);'
    gcc -fno-builtin -fPIC -shared -x c -o own.so - <<<'
        int close(double first, double second) { return first == second; }
        int mtx_lock(long number) { return number; }
        double system(double time, double rate, long a, long b, long c) { return time * rate + a + b + c; }'
    local binding
    for binding in -Wl,-z,lazy -Wl,-z,now -fno-plt; do
        gcc -fno-builtin "$binding" -o own -x c - -x none ./own.so <<<"$declared"'
            int printf(const char*, ...);
            int main(void) { printf("%d %d %g", close(1.5, 1.5), mtx_lock(4), system(3, 2, 1, 1, 1)); }'
        prints "1 4 9" env LD_PRELOAD="$probe" ./own
        prints "1 4 9" env LD_PRELOAD="${probe%/*}/libfathom_shmem.so" ./own
    done
}

@test "code without a PLT is seen" {
    with_mpi direct -fno-plt -Wl,-z,now,-z,relro <<<'int main() { MPI_Init(0, 0), iterate(), MPI_Finalize(); }'
    profiled --mpi=pmi2 ./direct
    found "site iterate .*:4\)"
}

@test "the report says so when calls go through a pointer or to another namespace" {
    with_mpi pointed <<<'
        int (*volatile other)(MPI_Request*, MPI_Status*) = MPI_Wait;
        int main() { MPI_Init(0, 0), iterate(), MPI_Finalize(); }'
    profiled --mpi=pmi2 ./pointed
    found "site iterate .*:4\)" ".*could not be watched.*"
    gcc -x c -o isolating - <<<'
        #define _GNU_SOURCE
        #include <dlfcn.h>
        int main(void) { return dlmopen(LM_ID_NEWLM, "libm.so.6", RTLD_NOW) == 0; }'
    profiled ./isolating
    found "not-profiled .*could not be watched.*"
}

@test "recording goes on after an exception or a jump out of an MPI call, also deeper in the stack" {
    local way
    for way in 'throw 1' 'longjmp(back, 1)'; do
        with_mpi leaving -DLEAVE="$way" <<<'
            #include <setjmp.h>
            jmp_buf back;
            void leave(MPI_Comm*, int*, ...) { LEAVE; }
            void deeper() { volatile char room[20000]; iterate(); }
            int main() {
                MPI_Errhandler handler;
                MPI_Init(0, 0);
                MPI_Comm_create_errhandler(leave, &handler), MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
                if (setjmp(back) == 0) try { return MPI_Send(0, 0, MPI_INT, 99, 0, MPI_COMM_WORLD), 1; } catch (int) {}
                deeper();
                return MPI_Finalize();
            }'
        profiled --mpi=pmi2 ./leaving
        found "site iterate .*:4\)" "partial false"
    done
}

@test "the report says so when an exception leaves the first call of a lazily bound slot" {
    with_mpi leaving.so -shared -fPIC -Wl,-z,lazy <<<'
        void leave(MPI_Comm*, int*, ...) { throw 1; }
        extern "C" int run(int rank) {
            MPI_Errhandler handler;
            MPI_Init(0, 0);
            MPI_Comm_create_errhandler(leave, &handler), MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
            try { MPI_Send(0, 0, MPI_INT, rank ? rank : MPI_PROC_NULL, 0, MPI_COMM_WORLD); } catch (int) {}
            return iterate(), MPI_Finalize();
        }'
    gcc -x c -o host - <<<'
        #include <dlfcn.h>
        int main(int count, char** words) {
            return ((int (*)(int))dlsym(dlopen("./leaving.so", RTLD_LAZY), "run"))(count - 1);
        }'
    profiled --mpi=pmi2 ./host throwing
    found "site iterate .*:4\)" ".*never returned, as after an exception.*"
    profiled --mpi=pmi2 ./host
    run ! grep "never returned" report
}

@test "from the start of recording to its end, a thread needs under 512 bytes more of its stack" {
    gcc -O1 -pthread -Wl,-z,now -x c -o deepest - <<<'
        #include <pthread.h>
        #include <semaphore.h>
        #include <stdio.h>
        #include <time.h>
        #include <unistd.h>
        _Alignas(4096) char stack[1 << 16];
        long used;
        void* work(void* unused) {
            char* top = __builtin_frame_address(0);
            volatile char* lowest = top - 20000;
            for (volatile char* place = lowest; place < top - 200; ++place) *place = 77;
            sem_t ready;
            sem_init(&ready, 0, 0);
            for (long round = 0; clock() < CLOCKS_PER_SEC / 2; ++round) {
                sem_post(&ready), sem_wait(&ready), close(-1);
                if (round % 4096 == 0) usleep(2000);
            }
            while (*lowest == 77) ++lowest;
            used = top - lowest;
        }
        int main(void) {
            pthread_attr_t how;
            pthread_t thread;
            pthread_attr_init(&how), pthread_attr_setstack(&how, stack, sizeof stack);
            pthread_create(&thread, &how, work, 0), pthread_join(thread, 0);
            printf("%ld\n", used);
        }'
    run -0 profiled ./deepest
    found "map communication"
    ((output < 512))
}

@test "another thread always gets the same descriptor, while one is recorded" {
    gcc -O1 -pthread -x c -o counting - <<<'
        #include <pthread.h>
        #include <semaphore.h>
        #include <time.h>
        #include <unistd.h>
        _Atomic int done;
        void* work(void* unused) {
            sem_t ready;
            sem_init(&ready, 0, 0);
            for (long round = 0; clock() < CLOCKS_PER_SEC; ++round) {
                sem_post(&ready), sem_wait(&ready);
                if (round % 4096 == 0) usleep(2000);
            }
            done = 1;
        }
        int main(void) {
            pthread_t thread;
            const int usual = dup(1);
            close(usual), pthread_create(&thread, 0, work, 0);
            while (!done) if (dup(1) != usual || close(usual)) return 1;
        }'
    profiled ./counting
    found "map communication"
}

@test "a shell that system() starts after a chroot says nothing of the preloads" {
    mkdir root
    { echo /bin/sh && ldd /bin/sh | grep -o '/[^ ]*'; } | xargs cp --parents --dereference --target-directory=root
    gcc -x c -o confined - <<<'
        #include <stdlib.h>
        #include <unistd.h>
        int main(void) { return chroot("root") || chdir("/") || system("echo ran"); }'
    run -0 srun --variance unshare --map-root-user ./confined
    [[ $output == ran ]]
}
