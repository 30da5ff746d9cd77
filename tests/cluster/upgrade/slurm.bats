#!/usr/bin/env bats
# Slurm is upgraded and Fathom is not rebuilt: the cluster goes on, and sfathom check says what to do.
# cluster: --sched fathom_max_wait=1-0
# shellcheck disable=SC2154 # occupy sets $occupant
load ../select/queue

setup() {
    library=$FATHOM_CLUSTER/fathom/lib/fathom
    IFS=. read -r major minor micro < <(sed -n 's/^SlurmVersion=//p' "$library/built-for.conf")
    restart_with
}

# Shows the cluster a copy of a file of Fathom's, and prints the copy's path.
copy_of() {
    cp "$library/$1" "$FATHOM_CLUSTER/host/$1"
    mount --bind "$FATHOM_CLUSTER/host/$1" "$library/$1"
    echo "$FATHOM_CLUSTER/host/$1"
}

# stamp PLUGIN SYMBOL MAJOR MINOR MICRO: changes the release that the plugin says it was built for.
stamp() {
    local copy address offset
    copy=$(copy_of "$1")
    address=0x$(nm --dynamic "$copy" | awk -v name="$2" '$3 == name { print $1 }')
    offset=$(($(objdump --full-contents --file-offsets --start-address="$address" \
        --stop-address=$((address + 4)) "$copy" | grep -m1 -oP 'file offset: \K0x\w+')))
    [[ $(od -An -tu1 -j"$offset" -N3 "$copy" | xargs) == "$micro $((10#$minor)) $major" ]]
    printf %b "$(printf '\\x%02x' "$5" $((10#$4)) "$3")" |
        dd of="$copy" bs=1 seek="$offset" conv=notrunc status=none
}

# restart_as_built_for MAJOR MINOR MICRO: to Slurm, this is an upgrade from that release.
restart_as_built_for() {
    cluster stop slurmctld
    stamp select_cons_tres.so plugin_version "$@"
    stamp spank_fathom.so plugin_version "$@"
    stamp gres_vfpga.so fathom_built_for "$@"
    sed "s/^SlurmVersion=.*/SlurmVersion=$1.$2.$3/" "$library/built-for.conf" >built-for.conf
    cat built-for.conf >"$(copy_of built-for.conf)"
    start_controller
}

rebuild_and_restart() {
    cluster stop slurmctld
    umount --lazy "$library"/{select_cons_tres.so,gres_vfpga.so,spank_fathom.so,built-for.conf}
    start_controller
}

# Jobs that were running and queued before the upgrade, one of them with an option of Fathom's.
survive_upgrade_from() {
    occupy
    wide_job long --time=600 --variance
    wide_job short --time=5
    await_order short long
    restart_as_built_for "$@"

    prints RUNNING job_state "$occupant"
    await_order long short
    vacate
    await_starts long short
    prints 2 bash -c "srun --nodes=2 hostname | wc -l"
    prints "" sinfo --noheader --list-reasons
    run -1 sfathom check
    [[ $output == *"built for Slurm $1.$2.$3, and this is Slurm $major.$minor.$micro"* ]]
    [[ $output == *"Build and install Fathom again"* ]]
}

@test "after a micro release, jobs start in stock order and keep Fathom's options" {
    survive_upgrade_from "$major" "$minor" $((micro + 1))
    await_state "$(job profiled --variance)" COMPLETED
    rebuild_and_restart
    eventually 30 sfathom check
}

@test "after a major release, jobs start in stock order, and a rebuild brings Fathom back" {
    survive_upgrade_from $((major - 1)) "$minor" "$micro"
    rebuild_and_restart
    eventually 30 sfathom check
    await_state "$(job slots --gres=vfpga:1)" COMPLETED
}

@test "the planner goes on after a reconfigure that Slurm refuses" {
    slurm_is_since 23.11 || skip "before 23.11, slurmctld ends on a slurm.conf that it cannot read"
    occupy
    # In the foreground, slurmctld would replace itself and leave no process to go on.
    cluster stop slurmctld
    slurmctld -L "$FATHOM_CLUSTER/state/daemon.log" 3>&- 4>&-
    await_state "$occupant" RUNNING
    cp "$SLURM_CONF" readable.conf
    echo NoSuchKey=1 >>"$SLURM_CONF"
    SLURM_CONF=$PWD/readable.conf run ! scontrol reconfigure
    write_conf <readable.conf
    grep -q "Resuming operation, reconfigure failed" "$FATHOM_CLUSTER/state/daemon.log"
    wide_job long --time=600
    wide_job short --time=5
    await_order short long
}
