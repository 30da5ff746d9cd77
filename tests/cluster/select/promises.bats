#!/usr/bin/env bats
# What Slurm promises without accounting still holds when Fathom orders the queue.
# cluster: --no-boards
# shellcheck source=tests/cluster/select/queue.bash
source "$BATS_TEST_DIRNAME/queue.bash"

@test "a dependency and a hold keep short jobs back" {
    restart_with fathom_mode=on
    occupy
    long=$(wide_job long --time=600)
    wide_job dependent --time=1 --dependency="afterok:$long"
    held=$(wide_job held --time=1 --hold)
    wide_job short --time=5
    await_plan short long
    vacate
    await_starts short long dependent
    prints 0 priority_of "$held"
    scontrol release "$held"
    await_starts short long dependent held
}

@test "a priority that an admin set keeps its value and its place" {
    restart_with fathom_mode=on
    occupy
    wide_job long --time=300
    favoured=$(wide_job favoured --time=600)
    wide_job short --time=5
    wide_job shortest --time=1
    scontrol update "jobid=$favoured" priority=3
    await_plan favoured shortest short long
    prints 3 priority_of "$favoured"
    eventually 30 prints "favoured shortest long short" queue_order
    vacate
    await_starts favoured shortest short long
}

@test "a site factor and a nice value outrank the plan, and stay as they were set" {
    restart_with PriorityWeightPartition=1000
    occupy
    wide_job nice --time=1 --nice=100
    wide_job long --time=300
    favoured=$(wide_job favoured --time=600)
    short=$(wide_job short --time=5)
    scontrol update "jobid=$favoured" sitefactor=50
    await_order favoured short long nice
    [[ $(sprio --noheader --jobs="$favoured" --format=%S) -eq 50 ]]
    [[ $(sprio --noheader --jobs="$short" --format=%S) -eq 0 ]]
}

@test "no job is lifted past one that is ahead of it and waits for a dependency" {
    restart_with PriorityWeightPartition=1000
    occupy
    wide_job first --time=60
    wide_job dependent --time=600 --dependency="afterany:$occupant"
    wide_job long --time=300 --nice=1
    wide_job short --time=5 --nice=1
    await_order first dependent short long
    vacate
    await_starts first dependent short long
}

@test "a higher PriorityTier goes first" {
    restart_with "PartitionName=urgent Nodes=ALL PriorityTier=2"
    occupy
    wide_job long --time=300
    wide_job short --time=1
    wide_job urgent --time=600 --partition=urgent
    await_plan urgent short long
    vacate
    await_starts urgent short long
}

@test "reserved nodes serve only the reservation's jobs" {
    restart_with fathom_mode=on
    scontrol create reservation=kept nodes=node2 users=root start=now duration=60
    occupy --nodelist=node1 --exclusive
    outside=$(job outside --time=1)
    job inside --time=30 --reservation=kept
    await_starts inside
    eventually 30 prints "waits for cpu" why "$outside"
    eventually 30 scontrol delete reservation=kept
    await_starts inside outside
}

@test "an array goes by its tasks' length, and keeps its throttle" {
    restart_with fathom_mode=on
    occupy
    job long --time=600 --ntasks=4
    array=$(sleeper --job-name=array --time=1 --array=1-6%2)
    await_order array long
    vacate
    running() {
        squeue --noheader --states=RUNNING --jobs="$array" --format=%K | sort | paste -sd' '
    }
    eventually 30 prints "1 2" running
    eventually 30 prints JobArrayTaskLimit why "$array"
    scancel "${array}_1"
    eventually 30 prints "2 3" running
}

@test "a heterogeneous job is ordered and started as one" {
    restart_with fathom_mode=on
    occupy
    wide_job long --time=600
    submit --job-name=both --output=/dev/null --time=1 --exclusive : --job-name=both --time=1 \
        --exclusive --wrap="echo both >>$PWD/$BATS_TEST_NUMBER.starts"
    await_order both both long
    vacate
    await_starts both long
}

@test "a job in several partitions starts in the one that comes free" {
    restart_with "PartitionName=one Nodes=node1" "PartitionName=two Nodes=node2"
    occupy --partition=one --exclusive
    occupy --partition=two --exclusive
    long=$(job long --partition=one,two --exclusive --time=600)
    stock=$(priority_of "$long")
    short=$(job short --partition=one,two --exclusive --time=1)
    await_plan short long
    vacate
    await_starts short long
    prints "two $stock" squeue --noheader --states=all --jobs="$short" --format="%P %Q"
}

@test "srun starts at once where there is room" {
    restart_with fathom_mode=on
    srun --immediate true
    occupy --nodes=1 --exclusive
    wide_job wide --time=600
    wide_job short --time=5
    await_order short wide
    timeout 30 srun --time=1 true
    srun --immediate=30 --time=1 true
    run ! srun --immediate --nodes=2 true
}

@test "srun --immediate is held against stock priorities, not lifted ones" {
    ! slurm_is_since 25.05 || skip "this Slurm does not tell a select plugin of a new job"
    restart_with PriorityWeightPartition=100 "PartitionName=main Nodes=ALL Default=YES"
    occupy --nodes=1 --exclusive
    wide_job wide --time=600 --nice=1
    wide_job middle --time=60 --nice=1
    short=$(wide_job short --time=5 --nice=1)
    # A node takes no job until its last one has completed.
    await_room() {
        eventually 30 prints "$occupant" squeue --noheader --states=RUNNING,COMPLETING --format=%A
        await_order short middle wide
    }
    await_room
    (($(priority_of "$short") > 100))
    srun --immediate --time=1 true
    await_room
    salloc --immediate --time=1 true
    await_room
    run ! srun --immediate --time=1 --nice=2 true
}

@test "a job that Slurm refuses leaves nothing idle" {
    restart_with bf_interval=3600
    occupy --nodelist=node1 --exclusive
    refused=$(job refused --time=1 --nodelist=node1 --ntasks=2)
    job other --time=600 --ntasks=2
    await_starts other
    prints PENDING job_state "$refused"
}

@test "a job goes first once it has waited fathom_max_wait, not counting a hold" {
    restart_with fathom_max_wait=0:03
    occupy
    held=$(wide_job held --time=900 --hold)
    wide_job old --time=600
    short=$(wide_job short --time=1)
    await_plan old short
    await_seconds "$short" PendingTime 2
    scontrol release "$held"
    await_plan old short held
}
