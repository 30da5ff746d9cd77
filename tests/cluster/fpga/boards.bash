# shellcheck shell=bash
# What the tests of boards share: load boards
bats_load_library cluster.bash

export PROGRAMS=$FATHOM_CLUSTER/fathom/tests
export POCL_MAX_PTHREAD_COUNT=4 POCL_CACHE_DIR=$FATHOM_CLUSTER/tmp/pocl

# Each test starts in a folder of its own, which every account can write to.
setup() {
    cd "$(mktemp -d)" && chmod 777 .
}

teardown() {
    squeue --noheader --format=%A | xargs -r scancel --signal=KILL --full
    squeue --noheader --format=%A | xargs -r scancel
    await_empty_queue
}

# start NAME [sbatch's options] -- COMMAND...: prints the job's id. Its output goes to NAME.out.
start() {
    local name=$1 options=()
    shift
    while [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    submit --output="$name.out" --mem=100 "${options[@]}" --wrap="exec ${*:2}"
}

await_file() {
    eventually 60 test -s "$1"
}

# keep_waiting PID: lets a process that has asked for the board wait half a second for it.
keep_waiting() {
    eventually 30 grep -q '^State:.S' "/proc/$1/status"
    sleep 0.5
}

# recorded JOB FIELD: the field of the job's use of its board, once the record has it.
recorded() {
    eventually 30 board_use "$1" "$2" && board_use "$1" "$2"
}

board_use() {
    sfathom show --json "$1" | jq -er ".job.boards[0] // error(\"no board\") | .$2 | tostring"
}

# holds EXPRESSION: in awk's arithmetic.
holds() {
    awk "BEGIN { exit !($1) }" || ! echo "does not hold: $1" >&2
}

# board_of JOB: node and board, as the job's tasks were told.
board_of() {
    await_state "$1" RUNNING
    eventually 30 board_row "$1" && board_row "$1"
}

board_row() {
    sfathom boards --json | jq -er --arg job "$1" \
        '.boards[] | select(.Jobs // "" | test("(^|, )\($job) \\(")) | "\(.Node)/\(.Board)"'
}
