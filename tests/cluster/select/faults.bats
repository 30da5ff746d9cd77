#!/usr/bin/env bats
# Faults of the planner or the cluster leave stock scheduling.
# cluster: --no-boards
# shellcheck source=tests/cluster/select/queue.bash
source "$BATS_TEST_DIRNAME/queue.bash"

@test "repeated reconfigures leave one planner, and the same priorities" {
    restart_with fathom_mode=on
    lift_one
    lifted=$(priority_of "$short")
    for mode in off on advise on off on; do
        reconfigure_with "fathom_mode=$mode"
    done
    eventually 30 prints "$lifted" priority_of "$short"
    eventually 30 prints 1 bash -c "cat /proc/[0-9]*/task/*/comm 2>/dev/null | grep -c fathom-plan"
}

@test "a job that a down node keeps out holds nothing up" {
    restart_with fathom_mode=on
    cluster stop node2
    scontrol update nodename=node2 state=down reason=test
    wide=$(wide_job wide --time=1)
    job narrow --time=600
    await_starts narrow
    eventually 30 bash -c "sfathom queue --resources --parsable2 | grep -F 'cpu|main|2|'"
    cluster start node2
    await_state "$wide" COMPLETED
}

@test "what was learned survives a restart, and a damaged state file is set aside" {
    restart_with fathom_mode=on
    for _ in 1 2 3 4; do
        job quick --time=600
    done
    await_starts quick quick quick quick
    await_empty_queue
    cluster stop slurmctld
    start_controller
    occupy
    quick=$(job quick --time=600)
    await_plan quick
    predicted() {
        sfathom queue --jobs="$quick" --json | jq '.jobs[0].Runtime'
    }
    learned=$(predicted)
    cluster stop slurmctld
    echo garbage >"$FATHOM_CLUSTER/state/fathom_plan_state"
    start_controller
    eventually 30 logged "learning afresh"
    [[ -f $FATHOM_CLUSTER/state/fathom_plan_state.damaged ]]
    # The last controller's plan stands until the new one has published its own.
    has_forgotten() {
        (($(predicted) > 2 * learned))
    }
    eventually 30 has_forgotten
}

@test "a damaged model leaves stock scheduling, and sfathom check says why" {
    restart_with fathom_mode=on
    lift_one
    echo garbage >"$FATHOM_CLUSTER/etc/model"
    reconfigure_with fathom_policy=mrsch "fathom_model=$FATHOM_CLUSTER/etc/model"
    await_order long short
    eventually 30 bash -c "sfathom check | grep 'BROKEN  select.*/etc/model'"
    vacate
    await_starts long short
}

@test "a stalled planner leaves stock scheduling and records, and comes back" {
    restart_with fathom_mode=on
    lift_one
    # Opening a pipe that nobody writes to hangs, as a dead file server would.
    mkfifo -m 666 "$FATHOM_CLUSTER/state/fathom_mrsch_state"
    reconfigure_with fathom_policy=mrsch
    eventually 60 logged "the planner has stalled"
    await_order long short
    vacate
    await_starts long short
    eventually 30 prints COMPLETED sfathom -nPX -j "$short" -o State
    echo >"$FATHOM_CLUSTER/state/fathom_mrsch_state"
    eventually 30 logged "mode on, policy mrsch"
}
