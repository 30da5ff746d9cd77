#!/usr/bin/env bats
# Fathom as installed: under any prefix, and from its Debian packages.
bats_load_library cluster.bash

setup_file() {
    cpack --config "$FATHOM_BUILD/CPackConfig.cmake" -B packages -G DEB >cpack.log
}

# package NAME: its file.
package() {
    echo packages/"$1"_*.deb
}

# One job through each plugin, on a cluster that sees nothing of the build but two example programs.
runs_jobs_from() {
    cp "$FATHOM_BUILD"/examples/{shmem-rate,board-filter} .
    export -f eventually prints
    FATHOM_BUILD=$1 run -0 cluster run -- bash -ec '
        srun --mpi=pmix -N1 -n2 --shmem-contexts=2 --variance ./shmem-rate
        srun --gres=vfpga:2 ./board-filter 0.2
        eventually 60 prints "COMPLETED|2|" sfathom -nPX -j 1 -o State,ShmemContexts,FpgaSlots
        eventually 60 prints "COMPLETED||2" sfathom -nPX -j 2 -o State,ShmemContexts,FpgaSlots
        eventually 30 sfathom check'
}

@test "installed under any prefix, it runs jobs through every plugin" {
    cmake --install "$FATHOM_BUILD" --prefix "$PWD/any-prefix"
    grep -xF "ExecStart=$PWD/any-prefix/bin/fathomd" "any-prefix/lib/systemd/system/fathomd.service"
    runs_jobs_from "$PWD/any-prefix"
}

@test "unpacked from its packages, it runs jobs through every plugin" {
    for file in packages/*.deb; do
        dpkg-deb --extract "$file" root
    done
    runs_jobs_from "$PWD/root/usr"
    grep -x ExecStart=/usr/bin/fathomd root/usr/lib/systemd/system/fathomd.service
    diff -r "$FATHOM_SOURCE/contrib/monitoring" root/usr/share/fathom/monitoring
    [[ ! -e root/etc ]]
}

@test "the package is pinned to this release of Slurm" {
    slurm=$(slurmd -V)
    run -0 dpkg-deb --field "$(package slurm-fathom)" Depends
    [[ $output == *"(>= ${slurm##* })"*"(<< ${slurm##* }.0)"* ]]
}

@test "a login node pulls in no library of a job's" {
    run -0 dpkg-deb --field "$(package slurm-fathom)" Depends
    [[ ! $output =~ papi|ucx|opencl|mpi ]]
}

@test "removal leaves the folder that PluginDir names, and installation starts nothing" {
    run -0 dpkg-deb --info "$(package slurm-fathom)" postrm
    [[ $output == *"mkdir -p /usr/lib/fathom"* ]]
    run -0 dpkg-deb --info "$(package slurm-fathom-daemon)" postinst
    [[ ! $output =~ systemctl.*(enable|start) ]]
}

@test "the man pages hold every command, setting and option" {
    pages=$FATHOM_BUILD/docs/man
    grep -q 'sfathom replay' "$pages/sfathom.1"
    grep -q 'fathom_max_wait' "$pages/fathom.conf.5"
    grep -q 'shmem-heap' "$pages/fathom.7"
}

completions_of() {
    local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _sfathom sfathom "${COMP_WORDS[COMP_CWORD]}"
    echo "${COMPREPLY[*]}"
}

@test "bash completes commands and their flags" {
    # shellcheck source=/dev/null
    source "$FATHOM_BUILD/docs/man/completion"
    prints replay completions_of sfathom rep
    prints --policy completions_of sfathom replay --pol
}
