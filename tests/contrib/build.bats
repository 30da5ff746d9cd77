#!/usr/bin/env bats
# What the build does about a Slurm source tree that does not fit.
bats_require_minimum_version 1.5.0

configure_with() {
    cmake -S "$FATHOM_SOURCE" -B "$BATS_FILE_TMPDIR/build" -G Ninja "-DSLURM_SOURCE_DIR=$1" 2>&1 |
        tr -s '\n ' ' '
    return "${PIPESTATUS[0]}"
}

setup() {
    tree=$BATS_TEST_TMPDIR/slurm
    mkdir -p "$tree/src/slurmctld"
    touch "$tree/src/slurmctld/slurmctld.h"
}

@test "the headers of another Slurm stop the build, with both versions and the remedy" {
    echo '#define SLURM_VERSION_STRING "22.05.7"' >"$tree/config.h"
    run -1 configure_with "$tree"
    installed=$(slurmd -V)
    [[ $output == *"is Slurm ${installed##* }"*"holds Slurm 22.05.7"*"-DSLURM_SOURCE_DIR="* ]]
}

@test "a tree where configure has not run is refused" {
    run -1 configure_with "$tree"
    [[ $output == *"Run Slurm's configure"* ]]
}
