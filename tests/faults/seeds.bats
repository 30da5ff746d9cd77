#!/usr/bin/env bats
# The first seeds of tests/faults/run.
bats_require_minimum_version 1.5.0

@test "no record is lost to any kind of fault" {
    [[ -w /dev/fuse ]] || skip "needs /dev/fuse"
    run -0 "$FATHOM_SOURCE/tests/faults/run" 1 7
    [[ ${lines[-1]} == "7 faults, 14 jobs, 0 records lost or incomplete" ]]
}
