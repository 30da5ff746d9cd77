#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2030,SC2031 # variance.bash and bats set them
# One probe serves every MPI and binding, OpenSHMEM, OpenMP and pthreads.
# Its programs run for under a second, in which too little repeats if other work takes their core.
# cluster: --no-boards
# ctest: serial
load variance

setup() {
    enter_scratch
}

# on_two_nodes pmix|pmi2 COMMAND...
on_two_nodes() {
    run -0 profiled --mpi="$1" --nodes=2 "${@:2}"
    [[ $output == result* ]]
    found "ranks 2" "partial false" "map communication"
}

# waits_over RANK PERCENT
waits_over() {
    awk -v rank="$1" -v least="$2" '$1 == "rank" && $2 == rank && $4 > least { waits = 1 }
        END { exit !waits }' report
}

@test "C++ on Open MPI, with stdio, gives its usual result and named call sites" {
    on_two_nodes pmix variance-solver-openmpi 0.4
    found "map io" "site .*exchange \(solver.cpp:[0-9]+\).*"
    prints "$output" srun --mpi=pmix --nodes=2 variance-solver-openmpi 0.01
}

@test "C++ on MPICH, with MPI-IO" {
    on_two_nodes pmi2 variance-solver-mpich 0.4 mpi-io
    found "map io"
}

@test "behind a preloaded tool that takes MPI_Init for itself, both work" {
    mpicc.mpich -shared -fPIC -x c -o tool.so - <<<'
        #include <mpi.h>
        #include <stdio.h>
        int MPI_Init(int* count, char*** words) { return puts("tool"), PMPI_Init(count, words); }
        int MPI_Finalize(void) { return PMPI_Finalize(); }'
    run -0 srun --variance --mpi=pmi2 --nodes=2 --export=ALL,LD_PRELOAD="$PWD/tool.so" \
        variance-solver-mpich 0.5 idle
    [[ $output == tool* ]]
    reports "2 false" "$(last_job)" '"\(.ranks) \(.partial)"'
}

@test "a loop of polls is waiting, not computation" {
    DISTURB="asleep 1 $EPOCHSECONDS 100 0.9" BEHIND="$FATHOM_CLUSTER/fathom/tests/variance-disturb.so" \
        on_two_nodes pmi2 variance-solver-mpich 0.5 poll
    waits_over 0 50
}

@test "in a loop so tight that its calls are sampled, waiting is still told from work" {
    profiled --mpi=pmi2 variance-solver-mpich 0.5 tight
    found "site .*exchange \(solver.cpp:[0-9]+\).*"
    run ! waits_over 0 70
    DISTURB="asleep 1 $EPOCHSECONDS 100 0.9" BEHIND="$FATHOM_CLUSTER/fathom/tests/variance-disturb.so" \
        on_two_nodes pmi2 variance-solver-mpich 0.5 tight
    waits_over 0 70
}

@test "the few slow steps that follow a tight loop are seen" {
    mpicc.mpich -g -x c -o phases - <<<'
        #include <mpi.h>
        #include <unistd.h>
        int main(void) {
            MPI_Init(0, 0);
            for (int step = 0; step < 1000000; ++step) MPI_Barrier(MPI_COMM_WORLD);
            for (int step = 0; step < 12; ++step) usleep(50000), MPI_Barrier(MPI_COMM_WORLD);
            MPI_Finalize();
        }'
    profiled --mpi=pmi2 ./phases
    found "site main .*:7\)"
}

@test "calls with large counts are seen, and work where MPI lacks them but a program asks weakly" {
    local mpi
    for mpi in openmpi:pmix mpich:pmi2; do
        "mpicc.${mpi%:*}" -g -x c -o large - <<<'
            #include <mpi.h>
            #include <time.h>
            __attribute__((weak)) int MPI_Allreduce_c(const void*, void*, MPI_Count, MPI_Datatype, MPI_Op, MPI_Comm);
            int main(void) {
                MPI_Init(0, 0);
                for (clock_t start = clock(); clock() < start + CLOCKS_PER_SEC / 4;) {
                    int given = 5, sum = 0;
                    if (MPI_Allreduce_c) MPI_Allreduce_c(&given, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
                    else MPI_Allreduce(&given, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
                    if (sum != 5) return 1;
                }
                return MPI_Finalize();
            }'
        profiled --mpi="${mpi#*:}" ./large
        found "site main .*:(9|10)\)"
    done
}

@test "all three Fortran bindings of both MPIs" {
    local mpi binding
    for mpi in openmpi:pmix mpich:pmi2; do
        for binding in 1 2 3; do
            "mpif90.${mpi%:*}" -O1 -g -w -fallow-argument-mismatch -DBINDING=$binding -o solver \
                "$programs/solver.F90"
            profiled --mpi="${mpi#*:}" ./solver 0.3
            # Sites inside the MPI library would mean that a binding was missed.
            found "partial false" "map io" "site .*\(solver.F90:[0-9]+\).*"
            run ! grep "^site .*libmpi" report
        done
    done
}

@test "mpi4py, whose MPI library is private" {
    on_two_nodes pmix /usr/bin/python3 "$programs/solver.py" 0.4
}

@test "OpenSHMEM, together with --shmem-contexts" {
    command -v variance-ring || skip "built without OpenSHMEM"
    run -0 srun --mpi=pmix --ntasks=2 --nodes=1 --variance --shmem-contexts variance-ring 0.4
    [[ $output == result* ]]
    reports "2 false" "$(last_job)" '"\(.ranks) \(.partial)"'
    reports true "$(last_job)" '.covered > 0'
    prints 2 jq '.job.steps[0].shmem.pes' <(sfathom show "$(last_job)" --json)
}

# with_two_threads MODE
with_two_threads() {
    run -0 profiled --cpus-per-task=2 variance-threads 0.6 "$1"
    [[ $output == "$(variance-threads 0.001 "$1")" ]]
    found "rank 0 .* 2 threads" "partial false" "map communication"
}

@test "OpenMP with GCC's runtime" {
    with_two_threads openmp
    found "site .*with_openmp \(threads.cpp:[0-9]+\).*"
}

@test "OpenMP with LLVM's runtime, through its tool interface" {
    gcc -O1 -x c -o regions - -x none /usr/lib/*/libomp.so.5 <<<'
        #include <time.h>
        struct { int words[4]; const char* place; } here = {{0, 2}, ";unknown;unknown;0;0;;"};
        void __kmpc_fork_call(void* place, int arguments, void (*body)(int*, int*), ...);
        void body(int* thread, int* bound) { for (volatile int step = 0; step < 300000; ++step) {} }
        int main(void) { while (clock() < 0.6 * CLOCKS_PER_SEC) __kmpc_fork_call(&here, 0, body); }'
    OMP_NUM_THREADS=2 profiled --cpus-per-task=2 ./regions
    found "rank 0 .* 2 threads" "map communication" "site main .*"
    # A program built with GCC can be run on this runtime too, and is then seen both ways.
    ln -s /usr/lib/*/libomp.so.5 libgomp.so.1
    LD_LIBRARY_PATH=$PWD with_two_threads openmp
}

@test "two private OpenMP runtimes in one process each run their own regions" {
    local name
    for name in a b; do
        sed "s/libgomp.so.1/libgom$name.so.1/" "$(gcc -print-file-name=libgomp.so)" >libgom$name.so.1
        gcc -O1 -fopenmp -fPIC -c -x c -o region.o - <<<'
            int omp_get_thread_num(void);
            int sum(void) {
                int total = 0;
                #pragma omp parallel num_threads(3) reduction(+ : total)
                total += omp_get_thread_num();
                return total;
            }'
        gcc -shared -o $name.so region.o ./libgom$name.so.1 -Wl,-rpath,"$PWD"
    done
    prints "3 3" srun --variance /usr/bin/python3 -c \
        'from ctypes import CDLL; print(CDLL("./a.so").sum(), CDLL("./b.so").sum())'
}

@test "pthreads" {
    with_two_threads pthreads
}

@test "threads that only share a lock are profiled" {
    local lock
    for lock in mutex rwlock spin; do
        run -0 profiled --cpus-per-task=2 variance-threads 0.6 $lock
        [[ $output == result* ]]
        found "partial false" "site .*with_lock.*"
    done
}

@test "a wait for a lock in an MPI program is waiting, and does not cut the work apart" {
    mpicc.mpich -O1 -g -x c -o locked - <<<'
        #include <mpi.h>
        #include <pthread.h>
        #include <unistd.h>
        pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
        pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
        _Atomic int held;
        void* hold(void* unused) {
            pthread_mutex_lock(&mutex), pthread_rwlock_wrlock(&rwlock), held = 1;
            usleep(20000), pthread_mutex_unlock(&mutex);
            usleep(20000), pthread_rwlock_unlock(&rwlock);
        }
        int main(void) {
            pthread_t holder;
            MPI_Init(0, 0);
            for (int round = 0; round < 15; ++round) {
                for (held = 0, pthread_create(&holder, 0, hold, 0); !held;) usleep(100);
                pthread_mutex_lock(&mutex), pthread_mutex_unlock(&mutex);
                pthread_rwlock_rdlock(&rwlock), pthread_rwlock_unlock(&rwlock);
                MPI_Barrier(MPI_COMM_WORLD);
            }
            MPI_Finalize();
        }'
    profiled --mpi=pmi2 ./locked
    waits_over 0 60
    run ! grep -E "^site .*:(18|19)\)" report
}
