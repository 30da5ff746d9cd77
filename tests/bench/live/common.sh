# shellcheck shell=bash
# What the live benchmarks share.

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
cluster=$here/../../../contrib/cluster
PATH=${FATHOM_BUILD:-$here/../../../build}/bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export SPEED=${SPEED:-55}
# Slurm's default periods, divided by 30 as the traces' times are, and rounded up.
SCALED_PERIODS=bf_continue,bf_interval=1,bf_resolution=2,bf_window=192,bf_max_job_test=1000
export SCALED_PERIODS+=,sched_interval=2,default_queue_depth=1000

# play_on NAME OPTION...: plays $work/trace.csv on a new cluster, into $work/NAME.csv.
# With a folder in $TOLD, it also notes the starts that were expected.
play_on() {
    "$cluster" run --no-boards --setup "$here/fast-clock.sh" "${@:2}" -- \
        "$here/play" "$work" ${TOLD:+"$1"} >"$work/$1.csv"
}

# Waits for everything in the background, and fails if any of it does.
await_all() {
    local process
    for process in $(jobs -p); do
        wait "$process"
    done
}

ratio() {
    awk -v top="$1" -v bottom="$2" 'BEGIN { printf "%.2f", top / bottom }'
}
