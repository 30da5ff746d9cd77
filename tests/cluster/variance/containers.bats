#!/usr/bin/env bats
# shellcheck disable=SC2154 # variance.bash and bats set them
# In a container the probe profiles, or stays out without a word. Jobs have a /tmp of their own.
# cluster: --no-boards --setup "$FATHOM_SOURCE/tests/cluster/variance/tmpfs.sh"
load variance

# Two roots, each with another libc and one threaded program, /bin/manners.
setup_file() {
    enter_scratch
    mkdir -p {glibc,musl}/{bin,dev,etc,proc,sys,tmp,var/tmp}
    touch {glibc,musl}/etc/{passwd,group}
    cp "$(command -v variance-manners)" glibc/bin/manners
    musl-gcc -o musl/bin/manners "$programs/manners.c"
    # glibc opens libgcc to cancel a thread.
    ldd "$(command -v variance-threads)" | grep -o '/[^ ]*' |
        xargs cp --parents --dereference --target-directory=glibc
    cp --parents --dereference /lib/ld-musl-*.so.1 musl
    usual=$(glibc/bin/manners | grep -v '^first descriptor')
    export roots=$PWD usual
}

setup() {
    enter_scratch
    user=()
    ((EUID != 0)) || user=(as_user user1)
}

# behaves COMMAND...: the command gives what /bin/manners gives outside any job. Launchers
# leave other descriptors open.
behaves() {
    run -7 "$@"
    [[ $(grep -vE '^(first descriptor|srun: error: .* code 7)' <<<"$output") == "$usual" ]]
}

# in_script COMMAND...: runs it from a batch script without srun, and prints all that it wrote.
in_script() {
    rm -f status
    "${user[@]}" sbatch --quiet --variance --wrap "$* >written 2>&1; echo \$? >status"
    eventually 60 test -s status
    cat written
    return "$(<status)"
}

in_step() {
    "${user[@]}" srun --variance "$@"
}

need_apptainer() {
    conda_package apptainer
    apptainer=("$FATHOM_CLUSTER/fathom/conda/apptainer/bin/apptainer" --quiet exec)
    run "${user[@]}" "${apptainer[@]}" "$roots/musl" manners
    ((status == 7)) || skip "Apptainer does not run here"
}

@test "a job with a /tmp of its own is profiled" {
    ((EUID == 0)) || skip "job_container/tmpfs needs root"
    prints "" srun ls /tmp
    run -0 as_user user1 salloc --variance srun --mpi=pmi2 variance-solver-mpich 0.4
    reports "1 false" "$(last_job)" '"\(.ranks) \(.partial)"'
}

@test "in a root without the library it stays out, however the program is started" {
    gcc -x c -o enter - <<<'
        #include <spawn.h>
        #include <sys/wait.h>
        #include <unistd.h>
        extern char** environ;
        int main(int count, char** words) {
            int status = chroot(words[1]), child;
            if (*words[2] == 108) return execl("/bin/manners", "manners", NULL);
            if (*words[2] == 101) return execle("/bin/manners", "manners", NULL, environ);
            posix_spawn(&child, "/bin/manners", NULL, NULL, words, environ);
            wait(&status);
            return WEXITSTATUS(status);
        }'
    behaves srun --variance unshare --map-root-user --root="$roots/musl" /bin/manners
    local way
    for way in list environment spawn; do
        behaves srun --variance unshare --map-root-user ./enter "$roots/glibc" $way
    done
}

@test "under the glibc of CentOS 7 it profiles without a word" {
    conda_package sysroot && conda_package papi
    local old=$FATHOM_CLUSTER/fathom/conda/sysroot/x86_64-conda-linux-gnu/sysroot
    gcc --sysroot="$old" -B"$old/usr/lib64" -L"$old"/{usr/,}lib64 -no-pie -pthread -o manners \
        "$programs/manners.c" -ldl
    # PAPI came with a libgcc that this glibc can open.
    behaves srun --variance "$old/lib64/ld-linux-x86-64.so.2" \
        --library-path "$old/lib64:$FATHOM_CLUSTER/fathom/conda/papi/lib" ./manners
    reports 1 "$(last_job)" .ranks
}

# in_apptainer in_step|in_script glibc|musl
in_apptainer() {
    need_apptainer
    behaves "$1" "${apptainer[@]}" "$roots/$2" manners
    not_profiled_because "in a container" "$(last_job)"
    local folders
    folders=$(report "$(last_job)" '.not_profiled | sub(".* --bind "; "")')
    behaves "$1" "${apptainer[@]}" --bind "$folders" "$roots/$2" manners
    reports 1 "$(last_job)" .ranks
}

@test "under srun it stays out of Apptainer with glibc, and profiles once it is bound in" {
    in_apptainer in_step glibc
}

@test "under srun it stays out of Apptainer with musl, and profiles once it is bound in" {
    in_apptainer in_step musl
}

@test "from a script it stays out of Apptainer with glibc, and profiles once it is bound in" {
    in_apptainer in_script glibc
}

@test "from a script it stays out of Apptainer with musl, and profiles once it is bound in" {
    in_apptainer in_script musl
}
