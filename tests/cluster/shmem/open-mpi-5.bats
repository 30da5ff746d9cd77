#!/usr/bin/env bats
# Runs the tests that depend on the library again, on conda-forge's Open MPI 5.

setup() {
    export SHMEM_PREFIX=$FATHOM_BUILD/conda/openmpi
    [[ ! -e $SHMEM_PREFIX/lib/liboshmem.so ]] || return 0
    command -v micromamba >/dev/null || skip "micromamba is not installed"
    micromamba create --yes --quiet --prefix "$SHMEM_PREFIX" --channel conda-forge \
        openmpi=5.0.11 ucx || skip "conda-forge's Open MPI could not be installed"
}

# bats puts its own internals first on PATH.
run_file() {
    PATH=${PATH#"$BATS_LIBEXEC":} "$FATHOM_SOURCE/tests/run-bats" "$BATS_TEST_DIRNAME/$1" 3>&- 4>&-
}

@test "the stress tests pass on Open MPI 5" {
    run_file stress.bats
}

@test "all of Open MPI 5's interface is covered" {
    run_file calls.bats
}
