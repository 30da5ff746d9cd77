# shellcheck shell=bash
# Helpers for tests of the planner, which source this file.
bats_load_library cluster.bash
# shellcheck source=contrib/lib/cluster-conf.sh
source "$FATHOM_SOURCE/contrib/lib/cluster-conf.sh"
# shellcheck source=contrib/lib/cluster-daemons.sh
source "$FATHOM_SOURCE/contrib/lib/cluster-daemons.sh"

# restart_with [LINE]...: restarts slurmctld with nothing learned and no usage, and with the cluster's
# first slurm.conf changed by these lines. Those of fathom_ and bf_ go to SchedulerParameters.
restart_with() {
    cluster stop slurmctld
    [[ -f $SLURM_CONF.first ]] || cp "$SLURM_CONF" "$SLURM_CONF.first"
    write_conf <"$SLURM_CONF.first"
    rm -f "$FATHOM_CLUSTER"/state/{fathom_*,assoc_usage*} "$FATHOM_CLUSTER/log/slurmctld.log"
    change_conf fathom_max_wait=1-0 "$@"
    start_controller
}

# Left alone, the nodes would take some seconds to register with it.
start_controller() {
    cluster start slurmctld
    local node
    for node in node1 node2; do
        cluster stop "$node" 2>/dev/null || true
        cluster start "$node"
        # The old slurmd may have registered, and a job that misses the new one is requeued.
        eventually 60 is_listening "1700${node#node}"
    done
    eventually 30 nodes_respond
}

nodes_respond() {
    nodes_are_up && ! sinfo --noheader --format=%T | grep -F '*'
}

change_conf() {
    local line
    for line in "$@"; do
        if [[ $line =~ ^(fathom|bf)_ ]]; then set_sched "$line"; else set_conf "$line"; fi
    done
}

reconfigure_with() {
    change_conf "$@"
    scontrol reconfigure
}

teardown() {
    local jobs
    mapfile -t jobs < <(squeue --noheader --format=%F | sort -u)
    ((${#jobs[@]} == 0)) || scancel "${jobs[@]}"
    await_empty_queue
}

# job NAME [OPTION]...: submits a job that notes its start and ends, and prints its id.
job() {
    submit --job-name="$1" --output=/dev/null "${@:2}" --wrap="echo $1 >>$PWD/$BATS_TEST_NUMBER.starts"
}

# wide_job NAME [OPTION]...: such a job that takes both nodes, so that these start one by one.
wide_job() {
    job "$1" --nodes=2 --exclusive "${@:2}"
}

# sleeper [OPTION]...: submits a job that runs until it is cancelled, and prints its id.
sleeper() {
    submit --output=/dev/null "$@" --wrap="exec sleep 600"
}

# occupy [OPTION]...: starts a sleeper, by default on the whole machine, and sets $occupant.
occupy() {
    (($# > 0)) || set -- --nodes=2 --exclusive
    occupant=$(sleeper --job-name=occupant --time=30 "$@")
    await_state "$occupant" RUNNING
}

# for_user NAME FUNCTION ARGUMENT...: calls one of the functions above for that account.
for_user() {
    [[ -e $BATS_TEST_NUMBER.starts ]] || install -m 666 /dev/null "$BATS_TEST_NUMBER.starts"
    "$2" "${@:3}" --uid="$1" --gid="$1"
}

vacate() {
    scancel "$occupant"
}

starts() {
    paste -sd' ' "$BATS_TEST_NUMBER.starts"
}

await_starts() {
    eventually 60 prints "$*" starts
}

# The names of the pending jobs, in the order of Slurm's priorities.
queue_order() {
    squeue --noheader --states=PENDING --sort=-p,i --format=%j | paste -sd' '
}

await_order() {
    eventually 30 prints "$*" queue_order
}

planned_order() {
    sfathom queue --json | jq -r '[.jobs[] | select(.Rank) | .JobName] | join(" ")'
}

# Waits until the planner has ranked exactly these jobs, in this order.
await_plan() {
    eventually 30 prints "$*" planned_order
}

priority_of() {
    squeue --noheader --states=all --jobs="$1" --format=%Q
}

# age JOB SECONDS: waits that long, and has Slurm calculate the job's priority again.
age() {
    await_seconds "$1" PendingTime "$2"
    scontrol update "jobid=$1" comment=aged
}

# why JOB: what sfathom queue says of it.
why() {
    sfathom queue --jobs="$1" --json | jq -r '.jobs[0].Why'
}

# is_expected_within SECONDS JOB
is_expected_within() {
    local start
    start=$(SLURM_TIME_FORMAT=%s sfathom queue -nP --jobs="$2" | cut -d'|' -f6)
    [[ $start =~ ^[0-9]+$ ]] && ((start <= $(date +%s) + $1))
}

logged() {
    grep -qF "$1" "$FATHOM_CLUSTER/log/slurmctld.log"
}

# shellcheck disable=SC2034 # the tests read them
# A running job and two pending ones, of which the later has been lifted. Sets $long and $short.
lift_one() {
    occupy
    long=$(wide_job long --time=600)
    short=$(wide_job short --time=5)
    await_order short long
}
