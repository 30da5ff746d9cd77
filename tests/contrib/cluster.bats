#!/usr/bin/env bats
# The throw-away cluster itself.
bats_load_library cluster.bash

# The processes in the network namespace that the file $1 names.
processes_in() {
    find /proc/[0-9]*/ns/net -maxdepth 0 -printf '%l\n' 2>/dev/null | grep -cFf "$1" || true
}

@test "a command runs in the current folder, with its input, and gives its status" {
    run -7 cluster run -- bash -c 'srun cat >copy; exit 7' <<<"from outside"
    [[ $(<copy) == "from outside" ]]
}

@test "--stock leaves Fathom out, and --nodes sets the size" {
    run -0 cluster run --stock --nodes 3 -- bash -c 'sinfo -ho %D; scontrol show config; srun --help'
    [[ ${lines[0]} == 3 ]]
    [[ $output != *lib/fathom* && $output != *--variance* ]]
}

@test "nothing is left after Ctrl-C, SIGTERM or SIGKILL" {
    for signal in INT TERM KILL; do
        rm -f namespace
        env --default-signal "$FATHOM_SOURCE/contrib/cluster" run -- \
            srun bash -c 'readlink /proc/self/ns/net >namespace; sleep 100' 3>&- &
        eventually 60 test -s namespace
        (($(processes_in namespace) > 5))
        kill "-$signal" $!
        eventually 60 prints 0 processes_in namespace
    done
    [[ ! -e /run/cluster ]]
}

@test "an account without root's rights can run a cluster" {
    ((EUID == 0)) || skip "the other tests run as such an account"
    setpriv --reuid=nobody --regid=nogroup --clear-groups unshare --user true ||
        skip "this kernel gives no user namespaces to ordinary accounts"
    mkdir build
    cp -r "$FATHOM_SOURCE/contrib" .
    cp -r "$FATHOM_BUILD"/{bin,lib,share} build
    export -f eventually prints
    run -0 setpriv --reuid=nobody --regid=nogroup --clear-groups env -u FATHOM_BUILD \
        contrib/cluster run -- bash -c '
            srun -N2 id -un && eventually 60 prints "nobody|COMPLETED" sfathom -nPX -o User,State'
    [[ $output == $'nobody\nnobody' ]]
}

@test "a bad option is refused with its name" {
    run -125 cluster run --nodes many
    [[ $output == *--nodes* ]]
}
