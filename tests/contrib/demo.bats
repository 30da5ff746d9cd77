#!/usr/bin/env bats
# The demo, whole: each plugin does its work on a real Slurm.
# ctest: serial

setup_file() {
    "$FATHOM_SOURCE/contrib/demo" --no-build &>demo.out || {
        cat demo.out
        return 1
    }
    sed -n '/== The report/,$p' demo.out >report
}

teardown() {
    [[ -n ${BATS_TEST_COMPLETED-} ]] || cat demo.out
}

@test "the queue starts its longest job first under stock Slurm, and a short one under Fathom" {
    mapfile -t orders < <(grep ^started: demo.out)
    [[ ${orders[0]} == "started: climate "* ]]
    [[ ${orders[1]} =~ ^started:\ (render|plot|unit-test|mesh|compile) ]]
    awk '/^mean wait:/ { wait[n++] = $3 } END { exit !(wait[1] < wait[0]) }' demo.out
}

@test "the report names the disturbed rank of LAMMPS, and the cause" {
    grep -E 'lammps +COMPLETED .* cpu-contention +1 ' report
}

@test "the OpenSHMEM program prints both rates, and had two contexts with the option" {
    (($(grep -c 'operations a second, 2 threads, results correct' demo.out) == 2))
    grep -E 'shmem-contexts +COMPLETED +[0-9:]+ +[0-9:]+ +2 *$' report
}

@test "two OpenCL jobs shared the board, with their slots in the report" {
    grep -E 'filter-1 +COMPLETED .* 1 +[0-9.]+ *$' report
    grep -E 'filter-3 +COMPLETED .* 3 +[0-9.]+ *$' report
}

@test "sfathom check finds each plugin live" {
    for topic in select spank gres records; do
        grep -E "^ok +$topic " demo.out
    done
}
