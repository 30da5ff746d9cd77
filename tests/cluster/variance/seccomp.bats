#!/usr/bin/env bats
# shellcheck disable=SC2154 # variance.bash sets them
# No seccomp filter kills a program for what the probe does.
# cluster: --no-boards --nodes 1
load variance

setup() {
    enter_scratch
}

@test "a program that sets a filter runs unwatched, and the report says so" {
    local way
    for way in "all by-prctl" "thread all by-syscall" by-library strict; do
        # shellcheck disable=SC2086 # several words
        prints "done" profiled variance-filtered $way work
        found "not-profiled .*asked for a seccomp filter.*\(variance-filtered\)"
    done
}

@test "a filter ends the recording of all threads, and what they had recorded stays" {
    local way
    for way in "all by-syscall" "files by-pointer"; do
        # shellcheck disable=SC2086 # several words
        prints "done" profiled variance-filtered thread work $way work
        found "ranks 1" "partial true" ".*asked for a seccomp filter.*"
    done
}

@test "a filter that is set past the wrappers is found before the probe opens its file" {
    prints "done" profiled variance-filtered thread files by-pointer work
}

@test "either preload lets a program be executed under a filter" {
    prints ran srun --variance variance-filtered files by-prctl exec busybox echo ran
    [[ -f ${probe%/*}/libfathom_shmem.so ]] || return 0
    prints ran env LD_PRELOAD="${probe%/*}/libfathom_shmem.so" \
        variance-filtered files by-prctl exec busybox echo ran
}

@test "a shell in a sandbox, with another root and a filter, says nothing of the preloads" {
    { echo /bin/sh && ldd /bin/sh | grep -o '/[^ ]*'; } | xargs cp --parents --dereference --target-directory=.
    run -0 srun --variance unshare --map-root-user variance-filtered root clone by-prctl exec /bin/sh -c 'echo ran'
    [[ $output == ran ]]
}

@test "a program is profiled under an inherited filter, or if it only tries for one" {
    profiled variance-filtered prctl by-prctl exec variance-brief
    found "ranks 1" "partial false"
    prints "done" profiled variance-filtered try work
    found "ranks 1" "partial false"
}

@test "without /proc, a program with one thread gets no other" {
    profiled unshare --map-root-user --mount sh -ec \
        'mount -t tmpfs none /proc; exec variance-filtered clone by-prctl exec variance-brief'
    found "ranks 1"
}
