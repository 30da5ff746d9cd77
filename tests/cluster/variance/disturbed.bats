#!/usr/bin/env bats
# Gross disturbances of live runs get the right rank and cause.
# cluster: --no-boards
# ctest: serial
load variance

setup() {
    (($(env -u OMP_NUM_THREADS nproc) >= 2)) || skip "needs a core for each of two ranks"
    enter_scratch
}

@test "LAMMPS with a competitor on one rank's core" {
    local example=$FATHOM_SOURCE/contrib/examples/variance job
    job=$(submit --wait --variance --nodes=2 "$example/disturbed-lammps.sh" "$example/melt.lmp")
    eventually 30 prints "cpu-contention|1|node2|no" \
        sfathom -j "$job" -X -n -P -o VarCause,VarRank,VarNode,VarPartial
    reports true "$job" '.regions[0].call_site | contains("LAMMPS_NS::")'
}

@test "two ranks bound to one core are slow throughout, and the report says why" {
    local cpu
    cpu=$(taskset -cp $$ | sed 's/.*[ ,-]//')
    srun --variance --nodes=1 --ntasks=2 --mpi=pmi2 taskset -c "$cpu" variance-solver-mpich 1.5
    reports "cpu-contention true" "$(last_job)" \
        '"\(.cause) \(any(.advice[]; contains("Ranks 0 and 1 are both bound to core")))"'
}
