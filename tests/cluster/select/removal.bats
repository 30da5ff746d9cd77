#!/usr/bin/env bats
# Fathom comes off cleanly, even after slurmctld was killed.
# cluster: --no-boards
# shellcheck source=tests/cluster/select/queue.bash
source "$BATS_TEST_DIRNAME/queue.bash"

# Kills slurmctld once the lift is in its saved state.
kill_with_lift_saved() {
    sleeper --hold --job-name=held --comment="after the lift of $short."
    eventually 30 grep -qF "after the lift of $short." "$FATHOM_CLUSTER/state/job_state"
    cluster kill slurmctld
}

remove_plugin() {
    sed -i /^PluginDir=/d "$SLURM_CONF"
}

@test "switching Fathom off and on loses no job and leaves no priority" {
    restart_with PriorityType=priority/basic
    lift_one
    plugins=$(grep ^PluginDir= "$SLURM_CONF")
    cluster stop slurmctld
    remove_plugin
    start_controller
    prints "long short" queue_order
    prints RUNNING job_state "$occupant"
    cluster stop slurmctld
    set_conf "$plugins"
    start_controller
    await_order short long
    vacate
    await_starts short long
}

@test "sfathom reset undoes what a killed slurmctld left, with the plugin gone" {
    for line in PriorityFlags=INCR_ONLY PriorityType=priority/basic; do
        restart_with "$line"
        lift_one
        kill_with_lift_saved
        remove_plugin
        start_controller
        prints "short long held" queue_order
        run -0 sfathom reset
        [[ $output == *"1 of them changed"* ]]
        prints "long short held" queue_order
        (($(priority_of "$long") - $(priority_of "$short") <= 1))
        teardown
    done
}

@test "a slurmctld that was killed in mid-plan undoes its own lifts" {
    restart_with PriorityType=priority/basic
    lift_one
    kill_with_lift_saved
    set_sched fathom_mode=advise
    start_controller
    await_order long short held
    vacate
    await_starts long short
}
