#!/usr/bin/env bats
# A job is planned with what Slurm will really give it, and placed only as the site allows.
# cluster: --no-boards --setup "$FATHOM_SOURCE/tests/cluster/select/hardware.sh"
# shellcheck source=tests/cluster/select/queue.bash
source "$BATS_TEST_DIRNAME/queue.bash"

# pool RESOURCE COLUMN: what is free (4) or wanted (5) of it on all nodes.
pool() {
    sfathom queue --resources --parsable2 | awk -F'|' -v name="$1" -v column="$2" \
        '$1 == name && $3 > most { most = $3; amount = $column } END { print amount }'
}

wanted() {
    echo "$(pool cpu 5) CPUs, $(pool mem 5) MB"
}

ranked() {
    sfathom queue --json | jq '[.jobs[] | select(.Rank)] | length'
}

# What Slurm gave these jobs in all.
given() {
    squeue --noheader --states=all --jobs="$1" --Format=tres-alloc:200 | tr , '\n' | awk -F= '
        $1 == "cpu" { cpus += $2 }
        $1 == "mem" { memory += $2 * ($2 ~ /G/ ? 1024 : 1) }
        END { printf "%d CPUs, %.0f MB\n", cpus, memory }'
}

# Takes a request on each line. The jobs wait for a license, and then start on an empty machine.
planned_is_given() {
    local request jobs=() planned
    occupy --licenses=power:650 --partition=main
    while read -ra request; do
        jobs+=("$(job "${request[*]}" --licenses=power:650 --time=5 "${request[@]}")")
    done
    eventually 30 prints "${#jobs[@]}" ranked
    planned=$(wanted)
    vacate
    await_empty_queue
    squeue --states=all --Format=name:70,tres-alloc:70
    prints "$planned" given "$(IFS=, && echo "${jobs[*]}")"
}

@test "CPUs and memory follow from GPUs, threads, tasks and the partition's limits" {
    restart_with "PartitionName=gpu Nodes=node1 DefCpuPerGPU=4 DefMemPerGPU=3000" \
        "PartitionName=lean Nodes=node2 MaxMemPerCPU=500"
    planned_is_given <<'REQUESTS'
--partition=gpu --gres=gpu:1
--partition=gpu --gres=gpu:1 --cpus-per-task=2 --mem=70
--partition=gpu --exclusive --gres=gpu:1
--partition=gpu --ntasks=2 --gpus-per-task=1
--gpus=2 --cpus-per-gpu=3 --mem-per-gpu=7000
--gpus=2 --ntasks-per-gpu=3
--partition=lean --mem-per-cpu=1900
--partition=lean --mem=2900
--ntasks=3
--ntasks=3 --threads-per-core=1
--nodes=2 --ntasks-per-node=3
--ntasks=20 --exclusive
--mem=0
REQUESTS
}

@test "whole sockets count, and specialised cores do not" {
    restart_with SelectTypeParameters=CR_Socket_Memory "NodeName=node2 Port=17002 CoreSpecCount=1"
    planned_is_given <<'REQUESTS'
--nodelist=node1 --mem=10
--nodelist=node1 --ntasks=9 --mem=10
--nodelist=node2 --exclusive
REQUESTS
}

@test "an exclusive job needs no GPU for being given one" {
    restart_with fathom_mode=on
    occupy --gres=gpu:1
    wide_job wide --time=600
    job narrow --exclusive --time=60
    await_starts narrow
    eventually 30 prints 32 pool cpu 5
    prints 0 pool gres/gpu 5
}

gpus_and_shards() {
    echo "$(pool gres/gpu "$1") $(pool gres/shard "$1")"
}

@test "shards are parts of GPUs, and an exclusive job wants them all" {
    restart_with fathom_mode=on
    occupy --gres=gpu:1
    eventually 30 prints "1 4" gpus_and_shards 4
    occupy --gres=shard:1
    first=$occupant
    occupy --gres=shard:2
    eventually 30 prints "0 1" gpus_and_shards 4
    scancel "$first"
    sleeper --exclusive --nodelist=node1
    eventually 30 prints "2 8" gpus_and_shards 5
    eventually 30 prints "0 2" gpus_and_shards 4
}

node_of() {
    squeue --noheader --jobs="$1" --format=%N
}

# The planner then knows that a GPU needs 6 CPUs.
occupy_a_gpu() {
    occupy --gres=gpu:1 --cpus-per-task=6
    eventually 30 prints 1 pool gres/gpu 4
}

@test "a job goes to the node of lowest weight, even beside a free GPU" {
    restart_with "NodeName=node2 Port=17002 Weight=100"
    occupy_a_gpu
    occupy --ntasks=1
    prints node1 node_of "$occupant"
}

@test "--spread-job spreads over the node with a free GPU too" {
    restart_with fathom_mode=on
    occupy_a_gpu
    occupy --ntasks=2 --spread-job
    prints "node[1-2]" node_of "$occupant"
}

restart_with_scavengers() {
    restart_with PreemptType=preempt/partition_prio PreemptMode=CANCEL \
        "PartitionName=main Nodes=ALL Default=YES PriorityTier=10 PreemptMode=off" \
        "PartitionName=scavenger Nodes=ALL PriorityTier=1"
}

@test "a preemptible job strands no GPU, and what it holds is free for those who may preempt it" {
    restart_with_scavengers
    occupy --nodelist=node2 --exclusive
    occupy_a_gpu
    owner=$occupant
    occupy --partition=scavenger --cpus-per-task=10 --time=2-0
    waiting=$(job waiting --cpus-per-task=16 --time=5)
    await_plan waiting
    eventually 30 is_expected_within 3600 "$waiting"
    scancel "$owner"
    await_state "$occupant" PREEMPTED
    await_starts waiting
}
