#!/usr/bin/env bats
# The planner follows control to a backup controller, and back.
# cluster: --no-boards --sched fathom_max_wait=1-0 --setup "$FATHOM_SOURCE/tests/cluster/select/backup.sh"
# shellcheck source=tests/cluster/select/queue.bash
source "$BATS_TEST_DIRNAME/queue.bash"

planners() {
    cat /proc/[0-9]*/task/*/comm 2>/dev/null | grep -c fathom-plan
}

@test "a backup controller plans only while it is in control" {
    log=$FATHOM_CLUSTER/log/backup.log
    # With the primary's pid file, it would stop the primary.
    sed s/slurmctld.pid/backup.pid/ "$SLURM_CONF" >"$SLURM_CONF.backup"
    unshare --uts sh -c "hostname backup && exec slurmctld -D -f $SLURM_CONF.backup" \
        </dev/null &>"$log" 3>&- 4>&- &
    disown
    eventually 30 grep -q "running in background mode" "$log"
    occupy
    long=$(wide_job long --time=600)
    wide_job short --time=5
    await_order short long
    prints 1 planners

    cluster stop slurmctld
    eventually 60 grep -q "fathom: mode on" "$log"
    wide_job shortest --time=1
    await_order shortest short long

    cluster start slurmctld
    eventually 60 prints 2 grep -c "running in background mode" "$log"
    eventually 30 prints 1 planners
    await_order shortest short long
    vacate
    await_starts shortest short long
    # Each controller has gone on from the other's account of the wait.
    eventually 30 prints COMPLETED sfathom -XnP -j "$long" -o State
    [[ $(sfathom show "$long") == *" for "* && $(sfathom show "$long") != *planner* ]]
}
