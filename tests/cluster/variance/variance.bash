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

# field STEP NAME
field() {
    sfathom -j "$1" -n -P -o "JobID,$2" | sed -n "s/^$1|//p"
}

# report STEP FILTER: applies a jq filter to the step's variance report.
report() {
    sfathom show "${1%.*}" --json | jq -r --arg step "${1#*.}" "
        .steps[] | select(.step == \$step) | .variance | $2"
}

# reports TEXT STEP FILTER: waits until the filter gives the text.
reports() {
    eventually 30 prints "$1" report "${@:2}"
}

# profiled [srun's options] COMMAND...: runs the command with the probe, but with the files in the
# folder "recorded", and leaves variance-inspect's report in the file "report".
profiled() {
    local options=()
    while [[ $1 == -* ]]; do
        options+=("$1")
        shift
    done
    rm -rf recorded && mkdir -m 777 recorded
    srun "${options[@]}" env FATHOM_STEP_FOLDER="$PWD/recorded" LD_PRELOAD="$probe" "$@"
    "${probe%/*}/variance-sites" "$EUID" recorded
    variance-inspect recorded >report
}

# found PATTERN...: each matches a whole line of that report.
found() {
    local pattern
    for pattern in "$@"; do
        grep -qxE -- "$pattern" report || { echo "no line '$pattern' in:" && cat report && false; } || return
    done
}

# conda_package NAME: installs it into the build folder once, and sets $conda_prefix.
conda_package() {
    conda_prefix=$FATHOM_BUILD/conda/$1
    [[ -d $conda_prefix/conda-meta ]] || skip "needs $1 from conda-forge, which micromamba installs"
}
