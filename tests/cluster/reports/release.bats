#!/usr/bin/env bats
# cluster: --setup "$FATHOM_SOURCE/tests/cluster/reports/release.sh"
# An upgrade from release 0.1, with a job at each stage of its way from the spool to the index.
bats_load_library cluster.bash

setup() {
    ((EUID == 0)) || skip "needs root, for the archive's owners"
}

# reads_as_released JOB NAME [FILTER]
reads_as_released() {
    local filter=".job | select(.facts.name == \"$2\") | ${3:-.}"
    local released
    released=$(jq "$filter" "$FATHOM_CLUSTER/records.jsonl")
    # Later releases add keys.
    as_user user1 sfathom show "$1" --json | jq --argjson released "$released" "$filter"' |
        def keys_of($old):
            if type == "object" and ($old | type) == "object"
            then with_entries(.key as $key | select($old | has($key)) | .value |= keys_of($old[$key]))
            elif type == "array" and ($old | type) == "array"
            then [to_entries[] | .key as $index | .value | keys_of($old[$index])]
            else . end;
        keys_of($released)' --sort-keys | diff <(jq --sort-keys . <<<"$released") -
}

@test "stored records are whole for their user, before and after the index is closed" {
    reads_as_released 3 shelved
    reads_as_released 4 shelved-board
    reads_as_released 5 open
    eventually 90 test -e "$FATHOM_CLUSTER/store/ids/0.outline"
    run ! as_user user1 cat "$FATHOM_CLUSTER/store/ids/0"
    reads_as_released 3 shelved
    prints $'1_1|COMPLETED\n1_2|FAILED' as_user user1 sfathom -XnP -j 1 -E 2100-01-01 --sort=JobID -o JobID,State
}

@test "pieces, step folders and leases that waited in the spool become whole records" {
    # The verdict is the analysis's, which may improve.
    local measured='del(.has_details) | .steps[].variance |= {ranks, partial, observed}'
    eventually 60 reads_as_released 6 unshipped "$measured"
    eventually 60 reads_as_released 7 uncollected "$measured"
    eventually 60 reads_as_released 8 unsettled
}
