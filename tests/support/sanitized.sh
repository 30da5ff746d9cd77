# shellcheck shell=bash
# Builds under sanitizers, for tests/sanitize and tests/fuzz/run.

# build_sanitized address|thread|fuzz TARGET...: in build/sanitize-KIND, for the Slurm of the plain
# build. Only the fuzzer runs long enough to be worth optimising.
# Of variance they have the analysis: the probe can have no runtime, and Clang here has no OpenMP.
build_sanitized() {
    local build=$FATHOM_BUILD/sanitize-$1 sanitizers level=0 slurm
    case $1 in
        address) sanitizers=address,undefined ;;
        thread) sanitizers=thread ;;
        fuzz) sanitizers=address,undefined,fuzzer-no-link level=1 ;;
    esac
    slurm=$(sed -n 's/^SLURM_SOURCE_DIR:[A-Z]*=//p' "$FATHOM_BUILD/CMakeCache.txt") ||
        die "run contrib/build --for test first"
    CC=clang-22 CXX=clang++-22 quietly cmake -S "$FATHOM_SOURCE" -B "$build" -G Ninja \
        -DCMAKE_BUILD_TYPE=None "-DCMAKE_CXX_FLAGS=-O$level -w -D_GLIBCXX_ASSERTIONS" \
        "-DCMAKE_PROJECT_INCLUDE=$FATHOM_SOURCE/cmake/precompiled.cmake" \
        -DFATHOM_WITH_VARIANCE=OFF -DFATHOM_WITH_TESTS=ON \
        "-DFATHOM_SANITIZE=$sanitizers" "-DSLURM_SOURCE_DIR=$slurm"
    ninja -C "$build" --quiet -k 0 -j "$(nproc)" "${@:2}"
}
