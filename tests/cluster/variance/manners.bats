#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2030,SC2031 # variance.bash and bats set them
# The probe changes nothing about a program, and says why it saw nothing.
# cluster: --no-boards
load variance

setup() {
    enter_scratch
}

@test "output, errno, descriptors, fork, cancellation and exit status stay as they are" {
    run -7 srun --nodelist=node1 variance-manners
    local usual=$output
    run -7 profiled --nodelist=node1 sh -c 'variance-manners; exit'
    [[ $(sort <<<"$output") == "$(sort <<<"$usual")" ]]
    # The child has a file of its own, and leaves through _exit.
    found "partial false"
    prints 2 sh -c 'ls recorded | grep -c rank'
}

@test "a library whose constructor runs OpenMP regions can be opened" {
    gcc -fopenmp -fPIC -shared -x c -o eager.so - <<<'
        #include <omp.h>
        #include <time.h>
        #include <unistd.h>
        __attribute__((constructor)) void start(void) {
            while (clock() < CLOCKS_PER_SEC / 2) {
                #pragma omp parallel num_threads(2)
                {
                    if (omp_get_thread_num() == 0) usleep(1000);
                    else for (volatile int step = 0; step < 1000000; ++step) {}
                    #pragma omp barrier
                }
            }
        }'
    FATHOM_STEP_FOLDER=$PWD OMP_WAIT_POLICY=passive \
        timeout 60 env LD_PRELOAD="$probe" /usr/bin/python3 -c 'import ctypes; ctypes.CDLL("./eager.so")'
    variance-inspect . >report
    found "ranks 1"
}

@test "a thread is recorded while another, within the loader, waits for its lock" {
    gcc -g -no-pie -x c -o entangled - <<<'
        #define _GNU_SOURCE
        #include <link.h>
        #include <pthread.h>
        #include <time.h>
        pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER, inner = PTHREAD_MUTEX_INITIALIZER;
        int visit(struct dl_phdr_info* object, size_t size, void* data) { return !pthread_mutex_lock(&outer); }
        void* walk(void* unused) {
            for (struct timespec used = {0}; used.tv_nsec < 30000000;) clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
            dl_iterate_phdr(visit, 0);
        }
        int main(void) {
            pthread_t walker;
            pthread_mutex_lock(&outer), pthread_create(&walker, 0, walk, 0);
            while (clock() < CLOCKS_PER_SEC / 2) pthread_mutex_lock(&inner), pthread_mutex_unlock(&inner);
            return pthread_mutex_unlock(&outer);
        }'
    profiled timeout 60 ./entangled
    found "site main .*:15\)"
}

@test "under musl it profiles without a word" {
    musl-gcc -o manners "$programs/manners.c"
    run -7 ./manners
    local usual=$output
    FATHOM_STEP_FOLDER=$PWD LD_PRELOAD=$probe run -7 ./manners
    [[ $output == "$usual" ]]
    variance-inspect . >report
    found "ranks 1"
}

@test "a program built with AddressSanitizer runs" {
    gcc -fsanitize=address -x c -o checked - <<<'int puts(const char*); int main() { puts("ran"); }'
    prints ran srun --variance env --unset=ASAN_OPTIONS ./checked
    gcc -fsanitize=address -x c -o checked - <<<'int puts(const char*); int main() { puts("ran"); }
        const char* __asan_default_options(void) { return "detect_leaks=0"; }'
    prints ran srun --variance ./checked
}

@test "ThreadSanitizer finds no race in the probe" {
    gcc -fsanitize=thread -o checked "$programs/manners.c"
    run -7 profiled setarch --addr-no-randomize ./checked
    [[ $output != *Sanitizer* ]]
    found "ranks 1"
}

@test "under Valgrind the probe stays out, and the report says so" {
    prints ran srun --variance valgrind --quiet --error-exitcode=1 /bin/echo ran
    not_profiled_because "under Valgrind" "$(last_job)"
}

@test "floating-point traps and flags stay the program's" {
    gcc -x c -o exact - -lm <<<'
        #define _GNU_SOURCE
        #include <fenv.h>
        #include <semaphore.h>
        #include <time.h>
        int main(void) {
            sem_t ready;
            sem_init(&ready, 0, 0), feenableexcept(FE_ALL_EXCEPT);
            while (clock() < CLOCKS_PER_SEC / 3) sem_post(&ready), sem_wait(&ready);
            return fetestexcept(FE_ALL_EXCEPT);
        }'
    profiled ./exact
    found "ranks 1"
}

@test "shells and tools leave no file, and the user's own preload stays" {
    # shellcheck disable=SC2016 # for the task's shell
    LD_PRELOAD=libm.so.6 run -0 srun --variance bash -c \
        'seq 1000 | sort | gzip >/dev/null; ls "$FATHOM_STEP_FOLDER" 2>/dev/null; echo "$LD_PRELOAD"'
    [[ $output == "libm.so.6:$probe" ]]
    not_profiled_because "used MPI" "$(last_job)"
}

@test "a static program is not profiled, and the report says so" {
    prints ran srun --variance busybox echo ran
    not_profiled_because "linked statically" "$(last_job)"
    prints ran srun --variance bash -c 'busybox echo ran; exit'
    not_profiled_because "linked statically" "$(last_job)"
}

@test "a limit on the size of files does not kill the program" {
    run -7 srun --variance bash -c 'ulimit -f 100; variance-manners; exit'
    not_profiled_because "ulimit -f" "$(last_job)"
}
