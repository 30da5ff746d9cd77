#!/usr/bin/env bats
# cluster: --no-boards --conf DebugFlags=NO_CONF_HASH --setup "$FATHOM_SOURCE/tests/cluster/reports/two-hosts.sh"
# Records while a host's mount of the store is absent, hung, late or the wrong one.
bats_load_library cluster.bash
load hosts

setup_file() {
    has_record "$(run_job first)" first
}

setup() {
    for host in head node2; do
        : >"$(log_of "$host")"
    done
}

# complains HOST WORDS: in the log, to sfathom check, and to a reader.
complains() {
    eventually 60 grep -q "$2.*records wait in $(spool_of "$1")" "$(log_of "$1")"
    run -1 on "$1" sfathom check
    [[ $output == *"BROKEN  records"*"$2"* ]]
    run -1 on "$1" sfathom
    [[ $output == *"$2"* ]]
}

contents_of() {
    (cd "$1" && find . -printf '%p %s %T@\n' | sort)
}

@test "without its mount a host writes nothing beneath, running or at boot, and all arrives later" {
    for host in head node2; do
        unmount_store "$host"
        during=$(run_job during)
        complains "$host" "is it mounted?"
        end_fathomd kill "$host"
        start_fathomd "$host"
        booted=$(run_job booted)
        complains "$host" "is it mounted?"
        prints "" ls -A "$(store_of "$host")"
        mount_store "$host"
        has_record "$during" during
        has_record "$booted" booted
        eventually 60 grep -q "is in place" "$(log_of "$host")"
    done
}

@test "a login node does not take a bare mount point for an empty history" {
    unmount_store node2
    sed 's|fathom_spool=[^,]*|fathom_spool=/absent|' "$FATHOM_CLUSTER/etc/node2.conf" >login.conf
    SLURM_CONF=$PWD/login.conf run -1 sfathom
    [[ $output == *"holds no store; is it mounted"* ]]
    mount_store node2
    SLURM_CONF=$PWD/login.conf prints first sfathom -XnP -j 1 -o JobName
}

@test "an empty file system, and an old store or a copy beneath the mount, are left as they are" {
    store=$(store_of head)
    mount_empty_store head
    unmount_store node2
    cp -a "$FATHOM_CLUSTER/shared/." "$(store_of node2)"
    before=$(contents_of "$(store_of node2)")
    job=$(run_job choosy)
    complains head "has no identity"
    complains node2 "is a local copy"
    run -1 on node2 sfathom prune --before now
    prints "" ls -A "$store"
    cp -r "$FATHOM_SOURCE/tests/reports/format-1/." "$store"
    run -1 sfathom prune --before now
    diff -r "$FATHOM_SOURCE/tests/reports/format-1" "$store"
    prints "$before" contents_of "$(store_of node2)"
    find "$(store_of node2)" -mindepth 1 -delete
    unmount_store head
    mount_store node2
    has_record "$job" choosy
}

@test "sfathom check names a read-only or full store at once" {
    mount -o remount,bind,ro "$(store_of head)"
    job=$(run_job unwritten)
    run -1 sfathom check
    [[ $output == *"BROKEN  records  the store $(store_of head) is read-only"* ]]
    eventually 60 grep -q "shipping: cannot write in $(store_of head)/incoming: Read-only" "$(log_of head)"
    mount -o remount,bind,rw "$(store_of head)"
    has_record "$job" unwritten
    # A running fathomd may free a page.
    says_full() {
        fill "$FATHOM_CLUSTER/shared"
        [[ $(sfathom check) == *"BROKEN  records  the store $(store_of head) is full"* ]]
    }
    eventually 60 says_full
    rm "$FATHOM_CLUSTER/shared/filler"
}

@test "sfathom adopt takes neither a node's bare mount point nor another cluster's store" {
    unmount_store node2
    run -1 on node2 unshare --uts sh -c 'hostname node2 && sfathom adopt'
    [[ $output == *"run sfathom adopt on the SlurmctldHost"* ]]
    prints "" ls -A "$(store_of node2)"
    mount_store node2
    mount_empty_store head
    cp "$FATHOM_SOURCE/tests/reports/identity-1/identity" "$(store_of head)"
    sed 's/^ClusterName=.*/ClusterName=other/' "$SLURM_CONF" >other.conf
    SLURM_CONF=$PWD/other.conf run -1 sfathom adopt
    [[ $output == *"not of other; if that cluster is gone"* ]]
    cmp "$FATHOM_SOURCE/tests/reports/identity-1/identity" "$(store_of head)/identity"
    unmount_store head
    # Its own store follows it to a new name, and back.
    SLURM_CONF=$PWD/other.conf sfathom adopt
    sfathom adopt
}

@test "a hung store is logged, and hangs neither jobs, nor sfathom check, nor a stop of fathomd" {
    [[ -w /dev/fuse ]] || skip "needs /dev/fuse"
    hang_store head
    job=$(run_job patient)
    batch=$(submit --variance -o /dev/null --wrap true)
    run -1 timeout -s KILL 60 sfathom check
    [[ $output == *"BROKEN  records  the store $(store_of head) hangs"* ]]
    await_state "$batch" COMPLETED
    eventually 60 grep -q "hangs: it has not answered" "$(log_of head)"
    timeout 60 "$FATHOM_SOURCE/contrib/cluster" stop fathomd
    start_fathomd head
    release_store head
    has_record "$job" patient
}

@test "sfathom recover brings in what lies beneath the mount point" {
    unmount_store head
    cp -r "$FATHOM_SOURCE/tests/reports/format-1/." "$(store_of head)"
    mount_store head
    run -1 sfathom recover "$(store_of head)"
    beneath=/run/beneath
    mount --mkdir --bind "$FATHOM_CLUSTER" "$beneath"
    run -0 sfathom recover "$beneath/store"
    [[ $output == "Sent 12 records and "* ]]
    eventually 60 prints COMPLETED sfathom -aXnP -j 20 -S 2026-03-02 -E 2026-03-03 -o State
    diff -r "$FATHOM_SOURCE/tests/reports/format-1" "$beneath/store"
    find "$beneath/store" -mindepth 1 -delete
    umount "$beneath"
}

@test "a store that was lost is replaced with sfathom adopt on one host" {
    for host in head node2; do
        end_fathomd stop "$host"
    done
    find "$FATHOM_CLUSTER/shared" -mindepth 1 -delete
    for host in head node2; do
        start_fathomd "$host"
    done
    job=$(run_job fresh)
    complains head "has no identity"
    sfathom adopt
    has_record "$job" fresh
}

@test "when the controller's very first start comes before its mount, all arrives afterwards" {
    for host in head node2; do
        end_fathomd stop "$host"
        rm "$(spool_of "$host")/store/claim"
    done
    find "$FATHOM_CLUSTER/shared" -mindepth 1 -delete
    unmount_store head
    for host in head node2; do
        start_fathomd "$host"
    done
    early=$(run_job early)
    eventually 60 prints COMPLETED sfathom -XnP -j "$early" -o State
    complains node2 "holds no store"
    end_fathomd stop head
    mount_store head
    run -1 sfathom adopt
    [[ $output == *"fathomd is about to take"* ]]
    start_fathomd head
    late=$(run_job late)
    has_record "$early" early
    has_record "$late" late
    # Now that a second host has reached it, the store is the only one.
    eventually 60 test ! -e "$(spool_of head)/store/shipped"
    unmount_store head
    complains head "is another store"
}
