#!/usr/bin/env bats
# The whole of the library's interface is wrapped, or known to be safe unwrapped.
# cluster: --no-boards
# shellcheck disable=SC2154 # set by shmem.bash and by run
load shmem

preload=$FATHOM_CLUSTER/fathom/lib/fathom/libfathom_shmem.so

functions_of() {
    nm --dynamic --defined-only "$1" | awk '$2 ~ /^[TW]$/ { print $3 }' | sort
}

wrapped_functions() {
    {
        nm --defined-only "$preload" | awk '$2 == "t" && $3 ~ /^sh[a-z0-9_]+$/ { print $3 }'
        # These are wrapped for any library.
        printf '%s\n' shmem_{init,init_thread,finalize,global_exit} start_pes globalexit
    } | sort
}

# Every public function has a twin for profilers, whatever its name looks like.
public_functions() {
    functions_of "$(library_file)" >all
    { grep -E '^shmemx?_' all && sed -n 's/^p//p' all | comm -12 - all; } | sort -u
}

# Stock Open MPI 4 smashes its stack in these, and 5.0 has not implemented those.
broken_calls() {
    if (($(open_mpi_major) == 4)); then
        echo '*int?(32)_*@(cswap|compare_swap)'
    else
        echo '*@(atomic*nbi|signal*)'
    fi
}

@test "every function of the library is wrapped or listed as safe" {
    public_functions >public
    (($(wc -l <public) > 800))
    grep -vE '^(#|$)' "$BATS_TEST_DIRNAME/safe-unwrapped.txt" >safe
    run -1 grep -vxEf safe <(comm -23 public <(wrapped_functions))
    run -1 grep -xEf safe <(wrapped_functions)
}

@test "every put, get and atomic gives the right result by load and store" {
    on_one_node --shmem-contexts -- "$programs/shmem-every-call" heap >made
    recorded '.direct_operations > 1000 and .network_operations == 0'
    on_one_node --shmem-direct=all -- "$programs/shmem-every-call" static | cmp - made
    recorded '.direct_operations > 1000 and .network_operations == 0'
    # What it did not make neither transfers nor updates.
    run -1 grep -E '_(i?put|i?get(mem|[0-9]|_nbi|$)|[pg]$|atomic|f?add$|f?inc|c?swap|set$)' \
        <(comm -23 <(public_functions) <(sort -u made))
}

@test "through a pooled context, every call does exactly what it does without Fathom" {
    on_one_node -- "$programs/shmem-every-call" heap "$(broken_calls)" >stock || true
    on_one_node --shmem-contexts --shmem-direct=off -- \
        "$programs/shmem-every-call" heap "$(broken_calls)" >pooled || true
    (($(grep -cv wrong stock) > 600))
    diff stock pooled
    recorded '.contexts == 1 and .network_operations > 1000'
}

@test "no update is lost to shmem_calloc or shmem_realloc" {
    local direct
    for direct in off heap all; do
        prints $'0\n0' on_one_node --shmem-contexts=2 --shmem-direct=$direct -- "$programs/shmem-heap-races"
    done
    prints $'0\n0' over_tcp --shmem-contexts=2 -- "$programs/shmem-heap-races"
}

@test "a task without the preload still gets through those two" {
    # shellcheck disable=SC2016 # for the task's shell
    run -0 on_one_node --shmem-contexts=2 -- bash -c '((SLURM_PROCID == 0)) || unset LD_PRELOAD
        exec "$0" calmly' "$programs/shmem-heap-races"
    [[ $output == $'0\n0' ]]
}

# musl's loader resolves every name at once, so this also finds one that no libc has.
@test "a program that uses musl starts behind the preload without a word" {
    musl-gcc -x c -o seven - <<<'int main(void) { return 7; }'
    run -7 env LD_PRELOAD="$preload" ./seven
    [[ -z $output ]]
}

@test "the SPANK plugin links neither UCX nor hwloc" {
    ldd "$FATHOM_CLUSTER"/fathom/lib/fathom/*spank*.so >libraries
    run -1 grep -E 'libuc[pst]|libhwloc' libraries
}
