#!/usr/bin/env bats
# What users are told of pending jobs, under fair share and QOS, and that the advice works.
# cluster: --no-boards --accounting --memory 4000 --conf AccountingStorageEnforce=limits,qos --conf JobAcctGatherType=jobacct_gather/linux
# shellcheck source=tests/cluster/select/queue.bash
source "$BATS_TEST_DIRNAME/queue.bash"

setup_file() {
    {
        echo add account big,small
        echo add user user1 account=big
        echo add user user2 account=small
        echo add qos high priority=10
        echo add qos single maxjobsperuser=1
        echo add qos narrow maxtresperuser=cpu=2
        echo modify account root set qos=normal,high,single,narrow
    } | sacctmgr --immediate
}

# Each test begins with nothing learned of runtimes.
setup() {
    restart_with fathom_mode=on PriorityWeightFairshare=10000 PriorityWeightQOS=100000 \
        'PartitionName=left Nodes=node1' 'PartitionName=right Nodes=node2 AllowAccounts=big' \
        'PartitionName=main Nodes=ALL Default=YES AllowAccounts=root,small'
}

# told JOB FIELDS
told() {
    SLURM_TIME_FORMAT=%s sfathom queue -nP --jobs="$1" --format="$2"
}

# shown USER JOB: on one line.
shown() {
    as_user "$1" sfathom show "$2" | tr -s ' \n' ' '
}

# says USER JOB TEXT
says() {
    [[ $(shown "$1" "$2") == *"$3"* ]]
}

# follow USER JOB SETTING: the user types the command that show gives for that setting.
follow() {
    eventually 60 says "$1" "$2" " $3"
    as_user "$1" bash -c "$(as_user "$1" sfathom show "$2" | grep "scontrol update .* $3")"
}

# holding MIB NAME [OPTION]...: a job of user2's that needs that much on each node.
holding() {
    submit --uid=user2 --gid=user2 --job-name="$2" "${@:3}" --mem=400 --acctg-freq=task=1 \
        --output=/dev/null --wrap="srun python3 -c 'import time; held = b\"x\" * ($1 << 20); time.sleep(3)'"
}

await_measures() {
    local id
    for id; do
        eventually 60 prints COMPLETED sacct -nPX -j "$id" -o State
        eventually 60 bash -c "sacct -nP -j $id.batch -o MaxRSS | grep ."
    done
    await_empty_queue
}

@test "queue takes squeue's filters, shows both ranks, and asks slurmctld nothing" {
    occupy
    long=$(for_user user2 wide_job long --time=600)
    for_user user2 wide_job short --time=5
    for_user user1 job urgent --time=600 --qos=high --partition=left,right
    await_plan urgent short long
    names() {
        as_user user1 env PATH=/nonexistent "$(command -v sfathom)" queue -nP -o jobname "$@" |
            paste -sd' '
    }
    prints "urgent short long" names
    prints urgent names --me
    prints "short long" names -u user2
    prints urgent names -p right
    prints "short long" names -A Small -q normal,high
    prints "" names -A big -q normal
    prints long names -j "$long"
    prints "3|2|within" told "$long" Rank,StockRank,Standing
    overdue=$(($(told "$long" Overdue) - $(date +%s)))
    ((overdue > 86000 && overdue <= 86400))
    reconfigure_with PrivateData=usage
    eventually 30 prints "3||" told "$long" Rank,Standing,ShareUsed
}

@test "a job at a limit is expected by the end of the job that holds it back" {
    occupy --qos=single
    limited=$(job limited --time=1 --qos=single)
    eventually 30 says root "$limited" "already have as much as one user may"
    eventually 30 is_expected_within 1800 "$limited"
    IFS='|' read -r from start by < <(told "$limited" StartFrom,Start,StartBy)
    ((from <= start && start <= by && by > $(date +%s) + 60))
    vacate
    await_starts limited
    has_forecast() {
        [[ $(SLURM_TIME_FORMAT=%s sfathom -nPX -j "$limited" -o Expected) =~ ^[0-9]+$ ]]
    }
    eventually 30 has_forecast
}

@test "before maintenance, the shorter limit that is advised starts an array at once" {
    scontrol create reservation reservationname=work starttime=now+2hours duration=1-0 \
        users=root flags=maint nodes=ALL
    array=$(for_user user2 job tasks --time=5:00:00 --array=1-2%2)
    eventually 30 prints "waits until after maintenance" why "$array"
    (($(told "$array" Start) > $(date +%s) + 25 * 3600))
    eventually 60 says user2 "$array" "be sure that this is enough"
    follow user2 "$array" TimeLimit=01:55:00
    await_starts tasks tasks
    scontrol delete reservationname=work
}

@test "another partition is advised to the account that may use it, unless it could be preempted there" {
    occupy --partition=left --exclusive --time=10-0
    welcome=$(for_user user1 job welcome --time=1 --partition=left)
    follow user1 "$welcome" Partition=right
    await_starts welcome
    barred=$(for_user user2 job barred --time=1 --partition=left)
    eventually 60 says user2 "$barred" Partition=main
    run ! says user2 "$barred" Partition=right
    scancel "$barred"
    reconfigure_with PreemptType=preempt/partition_prio PreemptMode=CANCEL \
        'PartitionName=owner Nodes=node2 PriorityTier=10 AllowAccounts=root'
    exposed=$(for_user user1 job exposed --time=1 --partition=left)
    eventually 60 says user1 "$exposed" "No small change"
}

@test "less memory is advised only if like jobs have completed with less" {
    earlier=("$(holding 260 hungry_1 --time=11)" "$(holding 20 frugal --time=12)")
    await_measures "${earlier[@]}"
    occupy --partition=left --mem=3650 --time=10-0
    for like in "hungry_2 --time=12" "other --time=11" "unknown --time=14"; do
        # shellcheck disable=SC2086 # a name and an option
        waiting=$(for_user user2 job $like --partition=left --mem=400)
        eventually 60 says user2 "$waiting" Partition=main
        run ! says user2 "$waiting" MinMemory
        scancel "$waiting"
    done
    frugal=$(for_user user2 job frugal --time=13 --partition=left --mem=400)
    eventually 60 says user2 "$frugal" "Your 1 job like it needed at most"
    running=$(for_user user2 sleeper --job-name=frugal --time=10 --mem=10 --nodelist=node2)
    eventually 60 prints RUNNING sacct -nPX -j "$running" -o State
    run ! says user2 "$frugal" MinMemory
    scancel "$running"
    follow user2 "$frugal" MinMemoryNode=300
    await_starts frugal
}

@test "jobs that crashed at once are no evidence of the time needed" {
    crashed=$(submit --uid=user2 --gid=user2 --job-name=train --time=2-0 --array=1-8 --mem=10 \
        --output=/dev/null --wrap=false)
    eventually 60 prints 8 bash -c "sacct -nPX -j $crashed -o State | grep -c FAILED"
    scontrol create reservation reservationname=work starttime=now+2hours duration=1-0 \
        users=root flags=maint nodes=ALL
    train=$(for_user user2 job train --time=2-0)
    eventually 60 says user2 "$train" "be sure that this is enough"
    scontrol delete reservationname=work
}

@test "a job that can never start is not told to wait" {
    large=$(for_user user2 job large --time=1 --ntasks=3 --qos=narrow)
    eventually 30 says user2 "$large" "It cannot start until that is changed (QOSMaxCpuPerUserLimit)"
    scontrol create reservation reservationname=work starttime=now+10minutes duration=10 \
        users=root flags=hourly nodes=ALL
    long=$(for_user user2 job long --time=300)
    eventually 30 says user2 "$long" "its time limit is longer than the gaps"
    scontrol delete reservationname=work
}

@test "under PrivateData, only admins see what the queue wants" {
    reconfigure_with PrivateData=jobs
    eventually 30 bash -c "sfathom queue --resources -P | grep -F 'cpu|main|'"
    is_hidden() {
        [[ $(as_user user2 sfathom queue --resources 2>&1) == *"PrivateData hides"* ]]
    }
    eventually 30 is_hidden
    sfathom metrics | grep '^fathom_resource_weight'
}

@test "fewer nodes are advised if like jobs would fit on them, and a passed job's record counts" {
    earlier=()
    for _ in 1 2 3; do
        earlier+=("$(holding 20 model --nodes=2 --time=21)")
    done
    await_measures "${earlier[@]}"
    occupy --nodes=1 --exclusive --time=10-0
    tight=$(for_user user2 wide_job model --time=30 --mem=50)
    eventually 60 says user2 "$tight" "No small change"
    scancel "$tight"
    model=$(for_user user2 wide_job model --time=30 --mem=400)
    await_plan model
    for_user user2 job later --time=1 --qos=high
    await_starts later
    follow user2 "$model" NumNodes=1-1
    await_starts later model
    eventually 30 says user2 "$model" COMPLETED
    says user2 "$model" "1 later job started before it: 1 by a higher priority in Slurm."
}
