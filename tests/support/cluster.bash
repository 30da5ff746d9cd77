# shellcheck shell=bash
# Helpers for tests on the throw-away cluster: bats_load_library cluster.bash
bats_require_minimum_version 1.5.0

# eventually SECONDS COMMAND...: repeats COMMAND until it succeeds, and shows its last output if not.
eventually() {
    local deadline=$((SECONDS + $1))
    until "${@:2}" &>/dev/null; do
        if ((SECONDS > deadline)); then
            "${@:2}"
            return $?
        fi
        sleep 0.1
    done
}

# prints TEXT COMMAND...: succeeds if that is what COMMAND prints.
prints() {
    local printed
    printed=$("${@:2}") && [[ $printed == "$1" ]] && return 0
    printf 'expected: %s\n     got: %s\n' "$1" "$printed" >&2
    return 1
}

# submit [sbatch's options]: prints the job's id.
submit() {
    sbatch --parsable "$@"
}

# as_user NAME COMMAND...
as_user() {
    setpriv --reuid="$1" --regid="$(id -g "$1")" --init-groups \
        env HOME="$FATHOM_CLUSTER/home/$1" USER="$1" LOGNAME="$1" "${@:2}"
}

job_state() {
    squeue --noheader --states=all --jobs="$1" --format=%T
}

# await_state JOB STATE
await_state() {
    eventually 60 prints "$2" job_state "$1"
}

# await_seconds JOB PendingTime|TimeUsed SECONDS: until Slurm has counted that many, up to 59.
await_seconds() {
    eventually 60 has_counted "$@"
}

has_counted() {
    local time
    time=$(squeue --noheader --jobs="$1" --Format="$2") && ((10#${time//[: ]/} >= $3))
}

await_empty_queue() {
    eventually 90 prints "" squeue --noheader
}

# cluster start|stop|kill DAEMON
cluster() {
    "$FATHOM_SOURCE/contrib/cluster" "$@"
}
