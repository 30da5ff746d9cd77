#!/usr/bin/env bats
# Ordering, completion, progress, locks and sums, with three threads on a pool of two contexts.
# cluster: --no-boards
# shellcheck disable=SC2154 # set by shmem.bash and by run
load shmem

stress() {
    "$@" "$programs/shmem-stress" "$BATS_TEST_NUMBER" 60 "${scenarios[@]}"
}

# Each PE prints a line for each scenario, and nothing else may.
all_pass() {
    run -0 stress "$@"
    ((${#lines[@]} >= 24))
    # Open MPI 4 has no put with a signal.
    (($(open_mpi_major) > 4)) || output=${output//signals: not run/signals: ok}
    run -1 grep -v ': ok$' <<<"$output"
}

@test "the promises hold on shared memory" {
    all_pass on_one_node --shmem-contexts=2 --
    recorded '.contexts >= 2 and .direct == "heap" and .direct_operations > 1e6
        and .network_operations > 0 and says("some shared") and says("contexts of its own")'
}

@test "the promises hold with direct access to static data" {
    all_pass on_one_node --shmem-contexts=2 --shmem-direct=all --
    recorded '.direct == "all" and .network_operations == 0'
}

@test "the promises hold with contexts alone" {
    # Not streams: UCX 1.13's own fence lets a put to the heap overtake one to static data.
    scenarios=(completion collectives gets ordering overlaps progress polling locks sums contexts forks signals)
    all_pass on_one_node --shmem-contexts=2 --shmem-direct=off --
    recorded '.direct == "off" and .direct_operations == 0'
}

@test "the promises hold with direct access alone" {
    all_pass on_one_node --shmem-direct=heap --
}

@test "the promises hold over TCP between two nodes" {
    all_pass over_tcp --shmem-contexts=2 --
    recorded '.contexts >= 2 and says("reached no other PE") and says("Atomics were left")'
}

@test "the promises hold over TCP where atomics are the processor's, and static data cannot be" {
    UCX_ATOMIC_MODE=cpu all_pass over_tcp --shmem-contexts=2 --shmem-direct=all --
    recorded '.direct == "heap" and says("needs all PEs on one node")
        and (says("Atomics were left") | not)'
}

# The nodes share a kernel. Only with IPC namespaces of their own does UCX take TCP between them.
@test "the promises hold with one peer on the node and one over TCP" {
    ((EUID == 0)) || skip "namespaces need root"
    touch ipc0 ipc1
    unshare --ipc=ipc0 true
    unshare --ipc=ipc1 true
    # shellcheck disable=SC2016 # for the task's shell
    all_pass over_tcp -n3 --shmem-contexts=2 -- UCX_TLS=sysv,tcp,self \
        sh -c 'exec nsenter --ipc="ipc$SLURM_NODEID" "$@"' -
    recorded '.pes == 3 and says("reached the PEs on the same node") and says("Atomics were left")'
}

@test "the promises hold over TCP where UCX's fence blocks, even beside RDMA that it does not use" {
    (($(open_mpi_major) >= 5)) || skip "this UCX has no such fence"
    UCX_FENCE_MODE=strong OMPI_MCA_scoll=basic all_pass over_tcp --shmem-contexts=2 --
    scenarios=(collectives)
    stress over_tcp --shmem-contexts=2 -- UCX_TLS=^sm "$BATS_TEST_DIRNAME/with-rdma"
}

@test "without the draining, barriers, fences, quiets and locks lose data" {
    for scenario in completion ordering overlaps locks; do
        run ! over_tcp --shmem-contexts=2 -- LD_PRELOAD="$programs/libshmem_no_draining.so" \
            "$programs/shmem-stress" 1 60 "$scenario"
        [[ $output == *"$scenario: wrong"* ]]
    done
}

@test "without progress for other threads' contexts, a wait never ends" {
    run ! over_tcp --shmem-contexts=2 -- LD_PRELOAD="$programs/libshmem_no_progress.so" \
        "$programs/shmem-stress" 1 2 progress
    [[ $output == *"progress: stuck"* ]]
}
