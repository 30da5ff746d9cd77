#!/usr/bin/env bats
# What Slurm promises with accounting still holds when Fathom orders the queue.
# cluster: --no-boards --accounting --conf AccountingStorageEnforce=limits,qos
# shellcheck source=tests/cluster/select/queue.bash
source "$BATS_TEST_DIRNAME/queue.bash"

setup_file() {
    {
        echo add account big,small
        echo add user user1 account=big
        echo add user user2 account=small
        echo add qos high priority=10 preempt=normal
        echo add qos single maxjobsperuser=1
        echo add qos narrow grptres=cpu=2
        echo add qos ageless maxjobsaccrueperuser=1
        echo modify account root set qos=normal,high,single,narrow,ageless
    } | sacctmgr --immediate
}

@test "a limit holds a short job back, and others go past it" {
    restart_with fathom_mode=on
    occupy --qos=single
    limited=$(job limited --time=1 --qos=single)
    job other --time=600 --ntasks=3
    await_starts other
    eventually 30 prints QOSMaxJobsPerUserLimit why "$limited"
    vacate
    await_starts other limited
}

@test "a QOS's priority outranks the plan" {
    restart_with PriorityWeightQOS=1000
    occupy
    wide_job long --time=300
    wide_job short --time=1
    wide_job high --time=600 --qos=high
    await_order high short long
    vacate
    await_starts high short long
}

@test "an old job carries no new one past a higher QOS" {
    restart_with PriorityWeightQOS=500 PriorityWeightAge=60000 PriorityMaxAge=1
    occupy
    old=$(wide_job old --time=600)
    age "$old" 2
    wide_job high --time=60 --qos=high
    wide_job new --time=1
    (($(sprio --noheader --jobs="$old" --format=%A) > 500))
    has_high_before_new() {
        [[ $("$1") == *high*new* ]]
    }
    eventually 30 has_high_before_new planned_order
    vacate
    await_empty_queue
    has_high_before_new starts
}

@test "a flood gains no age past a limit on accrual" {
    restart_with fathom_max_wait=0:01
    occupy
    wide_job first --time=600 --qos=ageless
    second=$(wide_job second --time=600 --qos=ageless)
    await_seconds "$second" PendingTime 2
    wide_job short --time=1
    await_plan first short second
}

@test "a nice value moves no job forward" {
    restart_with PriorityWeightAge=60000 PriorityMaxAge=1 PriorityWeightPartition=1000
    occupy
    nice=$(wide_job nice --time=600 --nice=1)
    wide_job long --time=300
    age "$nice" 2
    (($(sprio --noheader --jobs="$nice" --format=%A) >= 1000))
    wide_job short --time=1
    await_order short long nice
}

@test "a weight on a license outranks the plan, and one on CPUs does not" {
    restart_with AccountingStorageTRES=license/power PriorityWeightTRES=cpu=100,license/power=10 \
        PriorityFlags=NO_NORMAL_TRES
    occupy
    wide_job large --time=300 --ntasks=4
    wide_job small --time=1
    wide_job licensed --time=600 --licenses=power:100
    await_order licensed small large
}

@test "under assoc_limit_stop no job is lifted past one that is at a limit" {
    restart_with bf_interval=3600,assoc_limit_stop
    occupy --qos=narrow --ntasks=1
    limited=$(job limited --time=600 --qos=narrow --ntasks=2)
    eventually 30 prints QOSGrpCpuLimit squeue --noheader --jobs="$limited" --format=%r
    job long --time=300
    job short --time=1
    await_plan limited short long
    [[ $(queue_order) == limited* ]]
}

@test "a job in several QOS keeps its priority in each" {
    slurm_is_since 24.11 || skip "this Slurm takes one QOS for a job"
    restart_with PriorityWeightQOS=1000 "PartitionName=other Nodes=ALL"
    occupy
    several=$(wide_job several --time=600 --qos=normal,high --partition=main,other)
    stock=$(sprio --noheader --jobs="$several" --format=%Y)
    wide_job long --time=300
    wide_job short --time=1
    await_plan several short long
    prints "$stock" sprio --noheader --jobs="$several" --format=%Y
}

@test "a job preempts as it would under stock, past shorter ones, and is expected to" {
    restart_with PreemptType=preempt/qos PreemptMode=CANCEL
    occupy --nodes=1 --exclusive --qos=single
    owner=$occupant
    occupy --nodes=1 --exclusive --time=2-0
    wide_job long --time=300
    wide_job short --time=1
    await_order short long
    prints RUNNING job_state "$occupant"
    high=$(wide_job high --time=600 --qos=high)
    await_plan high short long
    eventually 30 is_expected_within 3600 "$high"
    scancel "$owner"
    await_state "$occupant" PREEMPTED
    await_starts high short long
}

@test "under PreemptMode=WITHIN only stock priorities preempt" {
    restart_with PreemptType=preempt/qos PreemptMode=CANCEL,WITHIN PriorityWeightPartition=1000
    occupy
    wide_job long --time=300
    short=$(wide_job short --time=1)
    await_plan long short
    prints 1000 priority_of "$short"
    prints RUNNING job_state "$occupant"
    wide_job urgent --time=600 --nice=-10
    await_state "$occupant" PREEMPTED
}

@test "sfathom queue keeps to PrivateData=jobs" {
    restart_with PrivateData=jobs
    occupy
    for_user user1 wide_job first --time=5
    for_user user2 wide_job second --time=600
    await_plan first second
    seen_by() {
        as_user "$1" sfathom queue --noheader --parsable2 | cut -d'|' -f2,8
    }
    eventually 30 prints "second|waits for cpu" seen_by user2
    prints "" seen_by user3
    run ! as_user user2 cat "$FATHOM_CLUSTER/store/plan/jobs"
    run ! as_user user2 cat "$FATHOM_CLUSTER/store/plan/$(id -u user1)"
    run ! as_user user2 cat "$FATHOM_CLUSTER/spool/plan/latest"
}

@test "a burst buffer is a resource, and the short job is ranked first for it" {
    cat >"$FATHOM_CLUSTER/etc/burst_buffer.lua" <<'LUA'
function slurm_bb_pools()
    return slurm.SUCCESS, '{"pools":[{"id":"fast","quantity":100,"granularity":1048576}]}'
end
for name in ("job_process job_teardown setup data_in test_data_in real_size paths pre_run " ..
        "post_run data_out test_data_out get_status"):gmatch("%S+") do
    _G["slurm_bb_" .. name] = function() return slurm.SUCCESS, "" end
end
LUA
    echo Directive=BB >"$FATHOM_CLUSTER/etc/burst_buffer.conf"
    restart_with BurstBufferType=burst_buffer/lua AccountingStorageTRES=bb/lua
    eventually 30 bash -c "scontrol show burst | grep -F fast"
    buffer=(--bb="#BB capacity=80M pool=fast")
    first=$(for_user user1 sleeper --time=30 "${buffer[@]}")
    await_state "$first" RUNNING
    long=$(for_user user1 job long --time=600 "${buffer[@]}")
    short=$(for_user user1 job short --time=5 "${buffer[@]}")
    await_order short long
    eventually 30 prints "waits for bb/lua" why "$long"
    # Slurm frees a buffer in a thread of its own, and then stages jobs not only by their priority.
    scancel "$first"
    await_state "$short" COMPLETED
    await_state "$long" COMPLETED
}
