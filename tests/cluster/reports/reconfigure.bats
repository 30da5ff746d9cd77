#!/usr/bin/env bats
# cluster: --conf FirstJobId=4711
# Settings that change while fathomd runs.
bats_load_library cluster.bash
# shellcheck source=contrib/lib/cluster-conf.sh
source "$FATHOM_SOURCE/contrib/lib/cluster-conf.sh"

setup_file() {
    ((EUID == 0)) || skip "needs root, for a second account"
    touch "$FATHOM_CLUSTER/etc/site.conf"
    echo "Include $FATHOM_CLUSTER/etc/site.conf" >>"$SLURM_CONF"
    as_user user1 sbatch -o /dev/null -w node1 --gres=vfpga:1 --wrap 'sleep infinity'
    await_state 4711 RUNNING
    as_user user1 sbatch -o /dev/null -N2 --exclusive --wrap true
}

setup() {
    store=$FATHOM_CLUSTER/store
}

set_private_data() {
    echo "$1" >"$FATHOM_CLUSTER/etc/site.conf"
    scontrol reconfigure
}

# files_naming_jobs USER: of those in the store that the user can read.
files_naming_jobs() {
    cd "$store" && find boards plan -type f ! -name '.*' | sort |
        { as_user "$1" xargs grep -lsE '(job:|"id":)471[12]\b' || true; } | paste -sd' '
}

@test "PrivateData in an included file closes and opens the plan and the boards" {
    eventually 60 prints "boards/node1.state plan/jobs" files_naming_jobs user2
    # A node that is down leaves its last state behind.
    install -o fathom -m 644 "$store/boards/node1.state" "$store/boards/down.state"
    set_private_data PrivateData=usage,Jobs
    eventually 60 prints "" files_naming_jobs user2
    eventually 60 prints "plan/$(id -u user1)" files_naming_jobs user1
    [[ $(as_user user2 sfathom boards) != *4711* && $(sfathom boards | grep -c 4711) == 2 ]]
    rm "$store"/boards/down.*
    set_private_data ""
    eventually 60 prints "boards/node1.state plan/jobs" files_naming_jobs user1
}

@test "a plan that nobody renews is closed too" {
    cluster stop slurmctld
    echo PrivateData=jobs >"$FATHOM_CLUSTER/etc/site.conf"
    eventually 60 prints "" files_naming_jobs user2
    cluster start slurmctld
}

@test "fathom_admin_comment and fathom_store need no restart, and fathom_spool says that it does" {
    scancel --user=user1
    install -d -o fathom "$FATHOM_CLUSTER/moved"
    set_sched "fathom_admin_comment=on,fathom_store=$FATHOM_CLUSTER/moved"
    scontrol reconfigure
    eventually 60 test -e "$FATHOM_CLUSTER/moved/identity"
    job=$(submit -o /dev/null --gres=vfpga:2 --wrap true)
    eventually 60 prints 2 sfathom -XnP -j "$job" -o FpgaSlots
    eventually 60 bash -c "scontrol show job $job | grep AdminComment=fathom:slots=2"
    set_sched "fathom_spool=$FATHOM_CLUSTER/elsewhere"
    eventually 60 grep -q "until fathomd is restarted" "$FATHOM_CLUSTER/log/fathomd.log"
}
