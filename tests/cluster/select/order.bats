#!/usr/bin/env bats
# The planner orders the queue over every kind of resource, and explains itself.
# cluster: --no-boards --setup "$FATHOM_SOURCE/tests/cluster/select/gpus.sh"
# shellcheck source=tests/cluster/select/queue.bash
source "$BATS_TEST_DIRNAME/queue.bash"

@test "sfathom check finds the planner live" {
    eventually 30 bash -c "sfathom check | grep '^ok  *select .*live in slurmctld.*mode on'"
}

@test "short jobs start first, and run with their stock priority" {
    restart_with fathom_mode=on
    occupy
    long=$(wide_job long --time=600)
    stock=$(priority_of "$long")
    wide_job middle --time=60
    short=$(wide_job short --time=5)
    await_order short middle long
    (($(priority_of "$short") > stock))
    vacate
    await_starts short middle long
    [[ $(priority_of "$short") == "$stock" ]]
}

@test "a job that fits starts past the reservation of a long one that has just come" {
    restart_with fathom_mode=on
    occupy --nodes=1 --exclusive
    wide_job wide --time=600
    job narrow --time=60
    await_starts narrow
}

@test "each job is said to wait for the resource that it lacks" {
    restart_with fathom_mode=on
    occupy --nodelist=node1 --gres=gpu:2 --mem=4000 --licenses=power:600
    gpu=$(job gpu --time=10 --gres=gpu:1 --mem=10)
    power=$(job power --time=20 --licenses=power:100 --mem=10)
    memory=$(job memory --time=30 --nodes=2 --mem=3000)
    held=$(job held --hold)
    eventually 30 prints "waits for gres/gpu" why "$gpu"
    eventually 30 prints "waits for license/power" why "$power"
    eventually 30 prints "waits for mem" why "$memory"
    eventually 30 prints JobHeldUser why "$held"
    eventually 30 bash -c "sfathom queue --resources --parsable2 | grep -F 'gres/gpu|main|2|0|1|'"
    sfathom queue | grep '^Scarcest: '
}

@test "CPU jobs keep off a GPU that others want, and use the node when nobody does" {
    restart_with fathom_mode=on
    occupy --gres=gpu:1 --mem=10
    # The planner has to have seen what a GPU needs.
    eventually 30 bash -c "sfathom queue --resources --parsable2 | grep -F 'gres/gpu|main|2|1|'"
    for _ in 1 2 3; do
        last=$(sleeper --time=5 --mem=10)
    done
    eventually 30 prints "waits for nodes that suit it" why "$last"
    job gpu --time=600 --gres=gpu:1 --mem=10
    await_starts gpu
    vacate
    await_state "$last" RUNNING
}

@test "sfathom queue and squeue --start both expect a job to follow the running one" {
    restart_with fathom_mode=on
    occupy
    long=$(wide_job long --time=600)
    short=$(wide_job short --time=5)
    await_plan short long
    export SLURM_TIME_FORMAT=%s
    end=$(squeue --noheader --jobs="$occupant" --format=%e)
    starts_near() {
        local start
        start=$("${@:2}") && [[ $start != N/A ]] && ((start > $1 - 90 && start < $1 + 90))
    }
    eventually 30 starts_near "$end" squeue --noheader --start --jobs="$short" --format=%S
    eventually 30 starts_near $((end + 300)) squeue --noheader --start --jobs="$long" --format=%S
    eventually 30 is_expected_within 1800 "$short"
    planned=$(sfathom queue -nP --jobs="$short" | cut -d'|' -f6)
    ((planned > $(date +%s) && planned <= end))
}

@test "a job's name stays text in sfathom queue" {
    restart_with fathom_mode=on
    sleeper --hold --job-name=$'a|b\n7 \e[31m'
    eventually 30 bash -c "sfathom queue --noheader | grep JobHeldUser"
    run -0 sfathom queue --noheader
    [[ ${#lines[@]} == 1 && $output == *'a|b\n7 \x1b[31m'* ]]
}

@test "a job's record says what it waited for, even if it never ran" {
    restart_with fathom_mode=on
    occupy --licenses=power:650
    ran=$(job ran --time=5 --licenses=power:1)
    cancelled=$(job cancelled --time=10 --licenses=power:1)
    await_plan ran cancelled
    await_seconds "$cancelled" PendingTime 2
    scancel "$cancelled"
    vacate
    eventually 30 prints license/power sfathom -nPX -j "$cancelled" -o WaitReason
    # It may wait longer still for Slurm to start it.
    eventually 30 bash -c "sfathom show $ran | grep -E '^Waited .* for license/power'"
}

@test "in a queue too long to be read whole at each pass, no change is missed" {
    restart_with fathom_mode=on
    occupy
    array=$(wide_job many --time=600 --array=0-900)
    # An update gives each task a job record of its own. squeue would merge them into the array's.
    scontrol update "jobid=${array}_[1-900]" comment=split
    scancel "${array}_0"
    first() {
        sfathom queue --json | jq -r '.jobs[0].JobID'
    }
    ranked() {
        sfathom queue --json | jq '[.jobs[] | select(.Rank)] | length'
    }
    eventually 30 prints 900 ranked
    scontrol update "jobid=${array}_700" timelimit=1
    eventually 30 prints "${array}_700" first
    scancel "${array}_[101-700]"
    eventually 30 prints 300 ranked
    scontrol update "jobid=${array}_800" jobname=renamed
    eventually 30 prints renamed sfathom --noheader --parsable2 --jobs="${array}_800" --format=JobName
    eventually 30 prints 0 bash -c "sfathom -nPX -j ${array}_300 -o State | grep -cv CANCELLED; true"
}

@test "advise plans, and changes no order" {
    restart_with fathom_mode=advise
    occupy
    wide_job long --time=600
    wide_job short --time=5
    await_plan short long
    prints "long short" queue_order
    vacate
    await_starts long short
}

@test "fathom_partitions leaves other partitions as stock" {
    restart_with "PartitionName=one Nodes=node1" "PartitionName=two Nodes=node2" \
        "PartitionName=main Nodes=ALL Default=YES" fathom_partitions=one
    occupy
    for partition in one two; do
        job "$partition-long" --partition="$partition" --exclusive --time=600
        job "$partition-short" --partition="$partition" --exclusive --time=5
    done
    await_order one-short one-long two-long two-short
}

@test "reconfigure applies settings, and a bad one leaves stock scheduling" {
    restart_with fathom_mode=on
    occupy
    wide_job long --time=600
    wide_job short --time=5
    await_order short long
    reconfigure_with fathom_max_wait=soon
    await_order long short
    eventually 30 logged "fathom_max_wait takes auto|TIME, not 'soon'"
    run -1 sfathom check
    reconfigure_with fathom_max_wait=1-0
    await_order short long
    reconfigure_with fathom_mode=off
    await_order long short
}

@test "mrsch plans the live queue" {
    restart_with fathom_policy=mrsch
    occupy
    for _ in 1 2 3; do
        wide_job same --time=5
    done
    await_plan same same same
    sfathom queue | grep "Policy mrsch orders the queue"
    vacate
    await_starts same same same
}
