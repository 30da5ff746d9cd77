#!/usr/bin/env bats
# Nothing that a user does gains from a lift, and a restart loses no reason for a wait.
# cluster: --no-boards --accounting --conf PriorityType=priority/basic --sched enable_user_top,fathom_max_wait=1-0
# shellcheck source=tests/cluster/select/queue.bash
source "$BATS_TEST_DIRNAME/queue.bash"

# priority/basic gives each job one less than the one before, and never computes it again.
stock_of() {
    echo $(($(priority_of "$occupant") - ($1 - occupant)))
}

nice_values() {
    squeue --noheader --states=PENDING --sort=i --format=%y | paste -sd' '
}

@test "top trades stock priorities, and puts the job before its user's others" {
    occupy
    for_user user2 wide_job other --time=600
    first=$(for_user user1 wide_job first --time=900)
    for_user user1 wide_job short --time=5
    last=$(for_user user1 wide_job last --time=1200)
    await_order short other first last
    # Slurm finds that job to be the first already.
    as_user user1 scontrol top "$first"
    prints "0 0 0 0" nice_values
    await_order other first short last
    scancel "$first"
    await_order short other last
    as_user user1 scontrol top "$last"
    prints "0 1 -1" nice_values
    await_order other last short
    # The negative nice value keeps no other user's job behind it.
    for_user user2 wide_job late --time=1
    await_order late other last short
}

@test "an update meets the stock priority, and a job that has changed is judged anew" {
    occupy
    long=$(wide_job long --time=600)
    short=$(for_user user1 wide_job short --time=5)
    await_order short long
    # A user may lower a priority, and this is below the lift.
    run ! as_user user1 scontrol update JobId="$short" Priority="$(stock_of "$long")"
    [[ $output == *"denied"* ]]
    await_order short long
    scontrol update JobId="$short" TimeLimit=900
    prints "$(stock_of "$short")" priority_of "$short"
    run as_user user1 scontrol update JobId="$short" Priority=1000
    scontrol update JobId="$short" TimeLimit=5
    await_order short long
    scontrol update JobId="$short" TimeLimit=900
    prints 1000 priority_of "$short"
}

@test "a task that leaves its array, or a job that is cancelled, takes no lift along" {
    occupy
    long=$(wide_job long --time=600)
    array=$(wide_job short --time=5 --array=1-2)
    await_order short long
    scontrol update JobId="${array}_1" TimeLimit=900
    await_order short long short
    prints "$(stock_of "$array")" priority_of "${array}_1"
    scancel "$array"
    short=$(wide_job short --time=5)
    stock=$(($(stock_of "$array") - 1))
    await_order short long
    # Slurm reports a pending job within some seconds, as it then is.
    eventually 30 prints "$stock|PENDING" sacct -XnP -j "$short" -o Priority,State
    scancel "$short"
    eventually 30 prints "$stock" priority_of "$short"
    eventually 30 prints "$stock|CANCELLED by 0|00:00:00" sacct -XnP -j "$short" -o Priority,State,Elapsed
}

@test "the reasons and forecasts of pending and running jobs outlast a restart and a kill" {
    holder=$(sleeper --time=5 --licenses=power:650)
    await_state "$holder" RUNNING
    runner=$(sleeper --job-name=runner --time=5 --licenses=power:1)
    await_plan runner
    await_seconds "$runner" PendingTime 2
    scancel "$holder"
    await_state "$runner" RUNNING
    waiter=$(job waiter --time=5 --dependency=afterany:"$runner")
    eventually 30 prints Dependency why "$waiter"
    await_seconds "$waiter" PendingTime 4
    scontrol update JobId="$waiter" Dependency= Licenses=power:650
    await_plan waiter
    cluster stop slurmctld
    start_controller
    eventually 30 grep -qF '"is_final":false' "$FATHOM_CLUSTER/state/fathom_waits"
    cluster kill slurmctld
    start_controller
    scancel "$runner"
    await_starts waiter
    eventually 30 prints "CANCELLED|license/power" first_words "$runner" State,WaitReason
    [[ $(sfathom -XnP -j "$runner" -o Predicted) == 00:0* ]]
    # The node may tell of the job's end before the controller does.
    eventually 30 has_reason "$waiter"
    run -0 sfathom show "$waiter"
    [[ $(tr -s ' \n' ' ' <<<"$output") == *"held by Dependency"* ]]
}

has_reason() {
    [[ $(first_words "$1" State,WaitReason) == COMPLETED\|?* ]]
}

first_words() {
    sfathom -XnP -j "$1" -o "$2" | sed 's/ by [0-9]*//'
}

@test "a job is lifted in each of its partitions, and not past bf_min_prio_reserve" {
    restart_with PriorityType=priority/multifactor "PartitionName=second Nodes=ALL" bf_min_prio_reserve=1001
    occupy
    wide_job long --time=600 --partition=main,second --nice=-990
    short=$(wide_job short --time=5 --partition=main,second --nice=-990)
    await_plan short long
    # squeue shows the priority in the partition that Slurm tried last, which is the lowest.
    await_order short long
    scancel "$short"
    first=$(wide_job first --time=600 --nice=-1000)
    second=$(wide_job second --time=5 --nice=-1000)
    await_plan second first long
    prints 1000 priority_of "$first"
    prints 1000 priority_of "$second"
}

@test "a backfill cycle that began with a job's lift passes the job over once it has changed" {
    occupy
    long=$(wide_job long --time=600)
    short=$(wide_job short --time=5)
    log=$FATHOM_CLUSTER/log/slurmctld.log
    reconfigure_with DebugFlags=Backfill SlurmctldDebug=verbose bf_min_prio_reserve=1 bf_continue bf_max_time=60 \
        bf_yield_interval=1 bf_yield_sleep=500000
    await_plan short long
    await_order short long
    : >"$log"
    eventually 30 logged "yielding locks after testing 0"
    scontrol update JobId="$short" TimeLimit=900
    : >"$log"
    eventually 30 logged "to start at"
    [[ $(grep -am1 "to start at" "$log") == *"JobId=$long "* ]]
}
