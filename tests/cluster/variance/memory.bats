#!/usr/bin/env bats
# Running out of memory. The cluster starts within the test, so that its cgroups can be removed.
bats_load_library cgroup.bash

setup() {
    make_cgroup memory
}

teardown() {
    remove_cgroup
}

@test "a job that the kernel kills for its memory keeps its profile, marked partial" {
    # shellcheck disable=SC2016 # for the shell on the cluster
    run -0 "$FATHOM_SOURCE/contrib/cluster" run --nodes 1 --no-boards \
        --setup "$BATS_TEST_DIRNAME/memory.sh" -- bash -c '
            srun --variance --mem=200 --mpi=pmi2 \
                "$FATHOM_CLUSTER/fathom/tests/variance-solver-mpich" 100 leak
            for _ in {1..300}; do
                row=$(sfathom -j 1.0 -n -P -o State,VarPartial,VarCoverage)
                [[ $row != OUT_OF_MEMORY\|*[0-9] ]] || break
                sleep 0.1
            done
            echo "$row"'
    [[ ${lines[-1]} == "OUT_OF_MEMORY|yes|"[1-9]* ]]
}

@test "the memory of a step does not grow with the programs that it runs" {
    # shellcheck disable=SC2016 # for the shell on the cluster
    run -0 "$FATHOM_SOURCE/contrib/cluster" run --nodes 1 --no-boards \
        --setup "$BATS_TEST_DIRNAME/memory.sh" -- srun --variance --mem=24 bash -ec '
            for _ in {1..12}; do "$FATHOM_CLUSTER/fathom/tests/variance-brief"; done
            group=/run/cgroup/memory/$(sed -n "s|.*:memory:.*/\(slurm[^/]*/uid.*\)|\1|p" /proc/self/cgroup)
            for _ in {1..600}; do
                grep -qx "total_shmem 0" "$group/memory.stat" && exit
                sleep 0.05
            done
            grep shmem "$group/memory.stat" && false'
}
