#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2030,SC2031 # variance.bash and bats set them
# Performance counters, with the kernel's software events in place of the hardware's.
# cluster: --no-boards
load variance

setup() {
    enter_scratch
    (($(</proc/sys/kernel/perf_event_paranoid) <= 2 || EUID == 0)) ||
        skip "this kernel allows no performance events"
    export FATHOM_VARIANCE_EVENTS=instructions=perf::TASK-CLOCK,cycles=perf::CPU-CLOCK,backend=perf::PAGE-FAULTS
    faults=perf::PAGE-FAULTS
    ulimit -S -n 2048
}

# had_signals TEXT: by the report on the last job.
had_signals() {
    reports "$1" "$(last_job)" .tier
}

counted() {
    had_signals "PAPI counters and OS signals"
}

# plan_here: makes the plan for FATHOM_VARIANCE_EVENTS, as the start of a task does.
plan_here() {
    FATHOM_VARIANCE_PLAN=$("${probe%/*}/variance-events" "$FATHOM_VARIANCE_EVENTS")
    export FATHOM_VARIANCE_PLAN
}

# has_lines LINE...: of the last run's output.
has_lines() {
    printf '%s\n' "$output" >report
    found "$@"
}

@test "the events that a user names are counted, with no library loaded for it" {
    run -0 srun --variance --mpi=pmi2 --nodes=2 variance-solver-mpich 0.4
    counted
    run -0 srun --variance --mpi=pmix /usr/bin/python3 -c "
from mpi4py import MPI
print(open('/proc/self/maps').read())"
    [[ $output == *'[perf_event]'* && $output != *libpapi* && $output != *libpfm* ]]
}

@test "an event that cannot be counted is named, and the job runs" {
    FATHOM_VARIANCE_EVENTS=instructions=NO_SUCH_EVENT run -0 srun --variance variance-rough
    [[ $output == *"FATHOM_VARIANCE_EVENTS: cannot count instructions=NO_SUCH_EVENT"* ]]
    had_signals "OS signals"
    FATHOM_VARIANCE_EVENTS+=,dram=PAPI_NO_SUCH run -0 srun --variance variance-rough
    [[ $output == "fathom: FATHOM_VARIANCE_EVENTS: cannot count dram=PAPI_NO_SUCH" ]]
    counted
}

@test "native events and PAPI's presets get the numbers that a Skylake knows them by" {
    [[ $(uname -m) == x86_64 ]] || skip "libpfm has Intel's tables on x86-64 only"
    prints "+1000000 type 1 config 0x2" variance-encode perf_event:::perf::PAGE-FAULTS
    export LIBPFM_FORCE_PMU=skl
    prints "+1000000 type 4 config 0x40004a3" variance-encode CYCLE_ACTIVITY:STALLS_TOTAL
    prints "+1000000 type 4 config 0xc0" variance-encode PAPI_TOT_INS
    # Conditional branches, less those that were mispredicted.
    prints $'+1000000 type 4 config 0x1c4\n-1000000 type 4 config 0x1c5' variance-encode PAPI_BR_PRC
}

@test "off means off, also within a task, and no step keeps the plan of another" {
    plan_here
    run -1 srun printenv FATHOM_VARIANCE_PLAN
    FATHOM_VARIANCE_EVENTS=off run -1 srun --variance printenv FATHOM_VARIANCE_PLAN
    FATHOM_VARIANCE_EVENTS=off prints "no counters" variance-count
    FATHOM_VARIANCE_PLAN=${FATHOM_VARIANCE_PLAN}9,9 prints "no counters" variance-count
}

@test "each stage counts its own events exactly, on little stack, in a child too" {
    FATHOM_VARIANCE_EVENTS=$(printf "%s=$faults," instructions cycles frontend backend memory dram)
    plan_here
    run -0 variance-count
    [[ $(grep stage <<<"$output") == $'stage 0 0 1 1 0\nstage 0 0 0 1 1\nstage 1 0 1 0 0' ]]
    has_lines "fragment 100" "child 0" "child afresh 100" "descriptors 1023" "parent 100" \
        "all closed 0" "next period 100"
    (($(sed -n 's/^stack //p' report) < 160))
}

@test "on a simulated core, hardware events are read with no descriptor" {
    [[ $(uname -m) == x86_64 ]] || skip "only x86-64 reads counters without the kernel"
    [[ ! -e /sys/bus/event_source/devices/cpu/rdpmc ||
        $(</sys/bus/event_source/devices/cpu/rdpmc) != 2 ]] || skip "rdpmc cannot be trapped here"
    plan_here
    # Instructions at each stage, and stalls of 2, 3 and 4 cycles.
    FATHOM_VARIANCE_PLAN=${FATHOM_VARIANCE_PLAN%%,*},$(printf '%s,6,%s000000,0,0,0,0,' \
        0,5 1 0,0 2 1,5 1 1,3 3 2,5 1 2,4 5 2,4 -1)
    run -0 variance-count simulated
    [[ $(grep stage <<<"$output") == $'stage 0 0 0 3 0\nstage 0 0 0 0 4\nstage 2 0 0 0 0' ]]
    has_lines "fragment 100" "child 0" "child afresh 100" "descriptors" "parent 100" \
        "displaced meanwhile 0" "displaced 0" "all closed 100"
}

@test "a program may close every descriptor and use the numbers again" {
    run -0 srun --variance variance-rough close
    counted
    prints "$output" srun variance-rough close
    has_lines "0 bytes read, 0 closed"
}

@test "a program may fork, with or without the handlers" {
    run -0 srun --variance variance-rough fork
    [[ $output == $'child gave 0\nchild gave 0' ]]
    counted
}

@test "counting begins while another thread holds the loader's lock" {
    run -0 srun --variance timeout 60 variance-rough loader
    counted
}
