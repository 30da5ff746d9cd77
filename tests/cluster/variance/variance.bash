# shellcheck shell=bash
# What the tests of --variance share.
bats_load_library cluster.bash

programs=$FATHOM_SOURCE/tests/variance/programs
probe=$FATHOM_CLUSTER/fathom/lib/fathom/variance_probe.so
PATH=$FATHOM_CLUSTER/fathom/tests:$PATH
export programs OMP_NUM_THREADS=1

# A folder that every account can write to.
enter_scratch() {
    cd "$(mktemp -d)" && chmod 777 .
}

# report JOB FILTER: applies a jq filter to the variance report of the job's first srun, or else
# of its script.
report() {
    sfathom show "$1" --json |
        jq -r ".job.steps | min_by(.facts.step_id).variance | $2"
}

# reports TEXT JOB FILTER: waits until the filter gives the text.
reports() {
    eventually 30 prints "$1" report "${@:2}"
}

# not_profiled_because WORDS JOB
not_profiled_because() {
    reports true "$2" ".not_profiled | contains(\"$1\")"
}

# mentions WORDS JOB: in the reason for no profile, or in the advice beside one.
mentions() {
    reports true "$2" "any(.not_profiled, .advice[]; contains(\"$1\"))"
}

last_job() {
    squeue --noheader --states=all --format=%A --sort=-i | head -1
}

# profiled [srun's options] COMMAND...: runs the command with the probe, but with the files in the
# folder "recorded", and leaves variance-inspect's report in the file "report". BEHIND names a
# further preload.
profiled() {
    local options=() status=0
    while [[ $1 == -* ]]; do
        options+=("$1")
        shift
    done
    rm -rf recorded && mkdir -m 777 recorded
    srun "${options[@]}" env FATHOM_STEP_FOLDER="$PWD/recorded" LD_PRELOAD="$probe${BEHIND:+:$BEHIND}" "$@" ||
        status=$?
    "${probe%/*}/variance-sites" "$EUID" recorded 60
    variance-inspect recorded >report
    return "$status"
}

# found PATTERN...: each matches a whole line of that report.
found() {
    local pattern
    for pattern in "$@"; do
        if ! grep -qxE -- "$pattern" report; then
            echo "no line '$pattern' in:" && cat report
            return 1
        fi
    done
}

# conda_package NAME: skips the test unless tests/variance/get-conda-packages has installed it.
conda_package() {
    [[ -d $FATHOM_BUILD/conda/$1/conda-meta ]] || skip "needs $1 from conda-forge, and micromamba"
}
