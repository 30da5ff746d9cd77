#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2030,SC2031 # variance.bash and bats set them
# One probe serves every MPI and binding, OpenSHMEM, OpenMP and pthreads.
# cluster: --no-boards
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

@test "C++ on Open MPI, with stdio, gives its usual result and named call sites" {
    on_two_nodes pmix variance-solver-openmpi 0.4
    found "map io" "site .*exchange \(solver.cpp:[0-9]+\).*"
    prints "$output" srun --mpi=pmix --nodes=2 variance-solver-openmpi 0.01
}

@test "C++ on MPICH, with MPI-IO" {
    on_two_nodes pmi2 variance-solver-mpich 0.4 mpi-io
    found "map io"
}

@test "a loop of polls is waiting, not computation" {
    DISTURB="asleep 1 $EPOCHSECONDS 100 0.9" BEHIND="$FATHOM_CLUSTER/fathom/tests/variance-disturb.so" \
        on_two_nodes pmi2 variance-solver-mpich 0.5 poll
    awk '$1 == "rank" && $2 == 0 && $4 > 50 { waits = 1 } END { exit !waits }' report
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

@test "PAPI is read where it can count" {
    conda_package papi
    local papi=$FATHOM_BUILD/conda/papi
    cp "$probe" .
    g++ -std=c++20 -O1 -shared -fPIC -I"$FATHOM_SOURCE" -I"$papi/include" -o variance_counters.so \
        "$FATHOM_SOURCE/spank/variance/counters/papi_counters.cpp" "$papi/lib/libpapi.so" \
        -Wl,-rpath,"$papi/lib"
    "$papi/bin/papi_command_line" perf::TASK-CLOCK | grep -q Successfully ||
        skip "this kernel allows no performance events"
    cp "${probe%/*}/variance-sites" .
    export FATHOM_VARIANCE_EVENTS=instructions=perf::TASK-CLOCK,cycles=perf::CPU-CLOCK,backend=perf::PAGE-FAULTS
    probe=$PWD/variance_probe.so profiled --mpi=pmi2 variance-solver-mpich 0.5
    found "tier PAPI counters and OS signals" "partial false"
    FATHOM_VARIANCE_EVENTS=instructions=NO_SUCH_EVENT probe=$PWD/variance_probe.so \
        run -0 profiled --mpi=pmi2 variance-solver-mpich 0.2
    found "tier OS signals"
}
