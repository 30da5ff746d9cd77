# shellcheck shell=bash
# What the live benchmarks share.

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
cluster=$here/../../../contrib/cluster
PATH=${FATHOM_BUILD:-$here/../../../build}/bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export SPEED=${SPEED:-55}

# play_on NAME OPTION...: plays $work/trace.csv on a new cluster, into $work/NAME.csv.
play_on() {
    "$cluster" run --no-boards --setup "$here/fast-clock.sh" "${@:2}" -- \
        "$here/play" "$work/trace.csv" >"$work/$1.csv"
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
