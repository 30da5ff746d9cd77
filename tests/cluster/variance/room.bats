#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # for the job's shell; variance.bash and bats set them
# The probe takes of a job's memory what it uses, and gives it back when a program ends.
# cluster: --no-boards --nodes 1
load variance

setup() {
    enter_scratch
    steps=$FATHOM_CLUSTER/spool/steps
    # Within a job: waits until fathomd has taken every file.
    cat >all-taken <<'END'
for _ in $(seq 600); do
    ls "$FATHOM_STEP_FOLDER" | grep -qE 'rank|shmem' || exit 0
    sleep 0.05
done
exit 1
END
    echo 'du -sk "$FATHOM_STEP_FOLDER" | cut -f1' >kilobytes
}

# has_ended JOB
has_ended() {
    eventually 60 sh -c "sfathom show $1 --json | jq -e '.job.steps[-1].progress.has_all_profiles'"
}

@test "a short program has a few pages, even with all its memory locked" {
    local way pages
    for way in ask lock; do
        run srun --variance variance-brief "$way" "sh kilobytes"
        ((status != 77)) || skip "may not lock memory"
        pages=$((output * 1024 / $(getconf PAGESIZE)))
        ((status == 0 && pages >= 1 && pages <= 5))
    done
}

@test "a file is given back however its program ends, and counts in the report" {
    srun --variance sh -ec '
        variance-brief exit; sh all-taken
        variance-brief kill || sh all-taken
        variance-brief fork >/dev/null 2>&1; sh all-taken
        variance-brief exec "sh all-taken"'
    has_ended "$(last_job)"
    # Each is recorded for a tenth of a second, of which a killed one may lose half.
    reports true "$(last_job)" '.observed > 0.25'
}

@test "the call sites of a program that has long ended get their names" {
    local user=()
    ((EUID != 0)) || user=(as_user user1)
    "${user[@]}" srun --variance --ntasks=2 --mpi=pmi2 sh -ec \
        "taskset -c $(taskset -cp $$ | sed 's/.*[ ,-]//') variance-solver-mpich 1; sh all-taken"
    reports true "$(last_job)" '.regions[0].call_site | contains("solver.cpp:")'
}

@test "an OpenSHMEM program's report is given back too" {
    command -v variance-ring || skip "needs OpenSHMEM"
    srun --shmem-heap=64M --mpi=pmix sh -ec 'variance-ring 0.05; sh all-taken'
    has_ended "$(last_job)"
    prints 1 jq '.job.steps[0].shmem.pes' <(sfathom show "$(last_job)" --json)
}

@test "without fathomd a rank's files are bounded, and none that was taken is lost" {
    local job
    job=$(submit --variance --output=log --error=errors --wrap '
        await() { touch "$1"; until [ -e "$2" ]; do sleep 0.05; done; }
        variance-brief; sh all-taken; await taken stopped
        for _ in $(seq 40); do
            ls "$FATHOM_STEP_FOLDER" | grep -q backlog || variance-brief
        done
        ls "$FATHOM_STEP_FOLDER" | grep -c rank; sh kilobytes; await full started
        sh all-taken && variance-brief ask "ls $FATHOM_STEP_FOLDER | grep -c rank"; touch ended')
    eventually 60 test -e taken
    cluster kill fathomd
    touch stopped
    eventually 120 test -e full
    prints 1 sh -c "ls $FATHOM_CLUSTER/spool/ended | grep -c ^$job-"
    cluster start fathomd
    touch started
    eventually 60 test -e ended
    local waiting kilobytes later
    read -r waiting kilobytes later < <(xargs <log)
    ((waiting > 1 && kilobytes <= 512 && later == 1))
    has_ended "$job"
    reports true "$job" ".partial and .observed > ($waiting + 2) * 0.08"
    mentions "fathomd was down" "$job"
    eventually 60 prints "" ls -A "$FATHOM_CLUSTER/spool/ended"
}

@test "a spool that fills up at any moment ends the profile, and not the program" {
    ((EUID == 0)) || skip "needs root, for a file system of its own"
    mkdir small
    local pages
    for pages in 0 1 2 3; do
        run -0 unshare --mount sh -ec "
            mount -t tmpfs -o nr_blocks=$((pages + 1)) none small; echo >small/other
            FATHOM_STEP_FOLDER=small LD_PRELOAD=$probe variance-brief; variance-inspect small"
        [[ $output == *"the spool had no room for a program's file (variance-brief)"* ]]
    done
}

@test "a step that finds the spool full runs, and its report says why" {
    ((EUID == 0)) || skip "fathomd mounts the tmpfs only as root"
    eventually 60 prints "" ls "$steps"
    mount -o remount,size=1m "$steps"
    run ! dd if=/dev/zero of="$steps/.filler"
    run srun --variance variance-brief
    rm "$steps/.filler"
    [[ $status == 0 && $output == *"not profiled on node1"* ]]
    not_profiled_because "No space left" "$(last_job)"
}

@test "under a ulimit -v with no room for its file, the probe stands aside" {
    local size='awk "/^VmPeak/ { print \$2 }" /proc/$PPID/status' watched
    watched=$(srun --variance variance-brief ask "$size")
    srun --variance sh -c "ulimit -v $((watched - 320)); exec variance-brief"
    not_profiled_because "ulimit -v" "$(last_job)"
}
