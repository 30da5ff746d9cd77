#!/usr/bin/env bats
# Input past a limit of docs/admin.md is refused, with that limit. The huge file has no blocks, and
# reading it through would outlast the test.
bats_require_minimum_version 1.5.0

setup_file() {
    truncate --size=1T huge
    printf '%s\n' job,submit,runtime,limit,cpu 1,0,5,9,1 >trace.csv
    mkdir -p store/{open,ended}
    echo "SchedulerParameters=fathom_store=$PWD/store,fathom_user=$(id -un)" >slurm.conf
    export SLURM_CONF=$PWD/slurm.conf
}

# refused_with TEXT ARGUMENT...
refused_with() {
    run ! sfathom "${@:2}"
    [[ $output == *"$1"* ]]
}

@test "a configuration file that is too large, or includes itself, is refused" {
    SLURM_CONF=huge refused_with "limit of $((64 << 20)) bytes" check
    echo "Include loop.conf" >loop.conf
    SLURM_CONF=loop.conf refused_with "more than 16 files deep" check
}

@test "a list of too many nodes is refused" {
    refused_with "may hold 1000000 names" --nodelist='n[1-4000000000]'
}

@test "a model that is too large is refused" {
    refused_with "limit of $((1 << 20)) bytes" replay trace.csv --capacity=cpu=1 --policy=mrsch \
        --model=huge
}

@test "a trace with an endless line, or too many columns, is refused" {
    refused_with "past the limit" replay <(tr '\0' 1 </dev/zero) --capacity=cpu=1
    sed "1s/$/,$(seq -s, -f 'c%.0f' 4096)/" trace.csv >wide.csv
    refused_with "limit of 4096 columns" replay wide.csv --capacity=cpu=1
}

@test "a machine with too many resources or nodes is refused" {
    refused_with "limit of 256 resources" replay trace.csv --capacity="$(seq -s, -f 'r%.0f=1' 257)"
    seq -f 'NodeName=rack%.0f-[1-99999]' 1000 >nodes.conf
    refused_with "limit of 200000 nodes" replay trace.csv --nodes=nodes.conf
}

@test "a file of records that is too large is named and skipped" {
    ln huge "store/open/$EUID.0"
    run -0 sfathom
    [[ $output == *"open/$EUID.0 is larger than the limit of $((2 << 30)) bytes"* ]]
}
