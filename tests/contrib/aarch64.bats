#!/usr/bin/env bats
# The variance probe, which has all of Fathom's assembly, builds for aarch64.

@test "the probe links for aarch64, and needs no library there" {
    command -v aarch64-linux-gnu-g++ || skip "there is no compiler for aarch64"
    FATHOM_BUILD=$PWD "$FATHOM_SOURCE/tests/aarch64" variance_probe
    run readelf --wide --file-header --dynamic --dyn-syms aarch64/lib/fathom/variance_probe.so
    [[ $output == *AArch64* && $output == *__gmon_start__* ]]
    [[ $output != *NEEDED* && $output != *" UND __aarch64_"* ]]
}
