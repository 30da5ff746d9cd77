#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2030,SC2031 # variance.bash and bats set them
# Performance counters, with software events in place of the hardware's.
# cluster: --no-boards
load variance

setup() {
    enter_scratch
}

@test "PAPI is read where it can count" {
    conda_package papi
    local papi=$FATHOM_BUILD/conda/papi
    cp "$probe" .
    g++ -std=c++20 -O1 -shared -fPIC -I"$FATHOM_SOURCE" -I"$papi/include" -o variance_counters.so \
        "$FATHOM_SOURCE/spank/variance/counters/papi_counters.cpp" "$papi/lib/libpapi.so" \
        -Wl,-rpath,"$papi/lib"
    "$papi/bin/papi_command_line" perf::TASK-CLOCK | grep -q Successfully ||
        skip "this kernel allows no performance events"
    cp "${probe%/*}/variance-sites" .
    export FATHOM_VARIANCE_EVENTS=instructions=perf::TASK-CLOCK,cycles=perf::CPU-CLOCK,backend=perf::PAGE-FAULTS
    probe=$PWD/variance_probe.so profiled --mpi=pmi2 variance-solver-mpich 0.5
    found "tier PAPI counters and OS signals" "partial false"
    FATHOM_VARIANCE_EVENTS=instructions=NO_SUCH_EVENT probe=$PWD/variance_probe.so \
        run -0 profiled --mpi=pmi2 variance-solver-mpich 0.2
    found "tier OS signals"

    # A program that opens PAPI only later can still count, although the probe already does.
    probe=$PWD/variance_probe.so run -0 profiled --mpi=pmix /usr/bin/python3 -c "
from ctypes import CDLL, byref, c_int
from mpi4py import MPI
import re, time
while time.process_time() < 0.6: MPI.COMM_WORLD.Barrier()
papi, events = CDLL('$papi/lib/libpapi.so'), c_int(-1)
major, minor = re.search(r'PAPI_VERSION\s+PAPI_VERSION_NUMBER.(\d+),(\d+)', open('$papi/include/papi.h').read()).groups()
papi.PAPI_library_init(int(major) << 24 | int(minor) << 16)
print(papi.PAPI_create_eventset(byref(events)), papi.PAPI_add_named_event(events, b'perf::TASK-CLOCK'), papi.PAPI_start(events))"
    [[ $output == "0 0 0" ]]
    found "tier PAPI counters and OS signals"
}
