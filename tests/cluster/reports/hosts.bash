# shellcheck shell=bash
# The two hosts of two-hosts.sh, head and node2, and what can befall their stores.

suffix_of() {
    [[ $1 == head ]] || echo 2
}

store_of() {
    echo "$FATHOM_CLUSTER/store$(suffix_of "$1")"
}

spool_of() {
    echo "$FATHOM_CLUSTER/spool$(suffix_of "$1")"
}

log_of() {
    echo "$FATHOM_CLUSTER/log/fathomd$(suffix_of "$1").log"
}

# on HOST COMMAND...
on() {
    if [[ $1 == head ]]; then "${@:2}"; else SLURM_CONF=$FATHOM_CLUSTER/etc/node2.conf "${@:2}"; fi
}

start_fathomd() {
    "$FATHOM_SOURCE/contrib/cluster" start "fathomd$(suffix_of "$1")"
}

# end_fathomd stop|kill HOST
end_fathomd() {
    "$FATHOM_SOURCE/contrib/cluster" "$1" "fathomd$(suffix_of "$2")"
}

mount_store() {
    mount --bind "$FATHOM_CLUSTER/shared" "$(store_of "$1")"
}

# Takes away the topmost mount, without looking into it.
unmount_store() {
    umount --internal-only --no-canonicalize --lazy "$(store_of "$1")"
}

mount_empty_store() {
    mount -t tmpfs -o "mode=755,uid=$(stat -c %u "$FATHOM_CLUSTER/shared")" empty "$(store_of "$1")"
}

# A FUSE mount whose server never answers blocks whoever touches it. The server is a process of
# its own, so that no daemon inherits its descriptor.
hang_store() {
    local server
    exec {server}<>/dev/fuse
    mount -i -c -t fuse -o "fd=$server,rootmode=40000,user_id=0,group_id=0,allow_other" hung "$(store_of "$1")"
    sleep infinity &>/dev/null 3>&- 4>&- &
    hung_server=$!
    disown
    exec {server}>&-
}

release_store() {
    unmount_store "$1"
    kill "$hung_server"
}

# fill FOLDER, until FOLDER/filler is removed
fill() {
    ! dd if=/dev/zero of="$1/filler" bs=64k 2>/dev/null
}

# Runs a step on both nodes to its end, and prints the job's id.
run_job() {
    timeout 60 srun -N2 --variance -J "$1" printenv SLURM_JOB_ID 2>/dev/null | sort -u
}

has_all_profiles() {
    sfathom show "$1" --json | jq ".job.steps[${2:-0}].progress.has_all_profiles"
}

# has_record JOB NAME: one record, with what the controller and both nodes sent.
has_record() {
    eventually 60 prints "$2|COMPLETED"$'\n'"$2|COMPLETED" sfathom -DnP -j "$1" -o JobName,State
    eventually 60 prints true has_all_profiles "$1"
}
