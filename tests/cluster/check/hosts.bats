#!/usr/bin/env bats
# sfathom check on hosts that have only some of Fathom, and on each mistake in slurm.conf.
# cluster: --no-boards
bats_load_library cluster.bash
# shellcheck source=contrib/lib/cluster-conf.sh
source "$FATHOM_SOURCE/contrib/lib/cluster-conf.sh"

# Each test has its own copy of the files, which the daemons do not read.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$FATHOM_CLUSTER"/etc/{slurm,plugstack}.conf .
    SLURM_CONF=$PWD/slurm.conf
    library=$FATHOM_CLUSTER/fathom/lib/fathom
    stock=$(sed -n 's/^SlurmPluginDir=//p' "$library/built-for.conf")
}

# Installs here what a login node has.
install_base() {
    mkdir -p bin lib/fathom
    cp "$(command -v sfathom)" bin
    cp "$library"/{built-for.conf,select_cons_tres.so} lib/fathom
    set_conf "PluginDir=$PWD/lib/fathom:$stock"
}

@test "a host without the planner's package sees that the planner is live" {
    install_base
    run -0 bin/sfathom check
    [[ $output == *"ok      select   the planner is live"* ]]
}

@test "a library that a part needs and this host lacks is named" {
    install_base
    sed 's/libc\.so\.6/libc.so.0/' "$library/select_cons_tres.so" >lib/fathom/part.so
    run -0 bin/sfathom check
    [[ $output == *"part.so needs libc.so.0, which this host lacks"* ]]
}

@test "nothing is broken before anything is switched on" {
    rm plugstack.conf
    set_conf "PluginDir=$stock"
    set_sched "fathom_store=$PWD"
    run -0 sfathom check
    [[ $output == *"unused  records"*"unused  select"*"unused  spank"* ]]
}

@test "an account whose uid is not the store's is told apart from a store with wrong rights" {
    ((EUID == 0)) || skip "needs several accounts"
    set_sched fathom_user=user1
    run -1 sfathom check
    [[ $output == *"on this host user1 has uid $(id -u user1)"*"same uid on all hosts"* ]]
}

@test "a misspelt setting, and Slurm's folder ahead of Fathom's, are named with their lines" {
    set_conf "PluginDir=$stock:$library"
    set_sched fathom_mood=on
    run -1 sfathom check
    last=$(wc -l <slurm.conf)
    [[ $output == *"fathom_mood is not a setting"*"slurm.conf:$last"* ]]
    [[ $output == *"comes first in PluginDir"*"slurm.conf:$((last - 1)), set PluginDir="* ]]
}

@test "a folder of PluginDir that this host lacks is named with its line" {
    set_conf "PluginDir=/absent/fathom:$stock"
    run -1 sfathom check
    [[ $output == *"PluginDir names /absent/fathom"*"slurm.conf:$(wc -l <slurm.conf)"* ]]
}

@test "settings that slurmctld has not read yet, or that name no partition, give warnings" {
    set_sched fathom_partitions=absent
    run -0 sfathom check
    [[ $output == *"fathom_partitions names 'absent'"*"Run scontrol reconfigure"* ]]
}

@test "check says where the planner acts, and names a fathom.conf and a short bf_window" {
    scontrol create PartitionName=week Nodes=ALL MaxTime=7-0
    scontrol create PartitionName=day Nodes=ALL MaxTime=1-0
    sed -i 's/^SchedulerParameters=.*/&,fathom_partitions=day,week,enable_user_top/' "$SLURM_CONF"
    echo fathom_mode=advise >fathom.conf
    run -0 sfathom check
    [[ $output == *"confines the planner to day, week"*"partition week"*"bf_window=10080"* ]]
    [[ $output == *"$PWD/fathom.conf has no effect"* && $output != *"names '"* ]]
    sed -i s/,week// "$SLURM_CONF"
    [[ $(sfathom check) != *bf_window* ]]
    scontrol delete PartitionName=week
    scontrol delete PartitionName=day
}

@test "a PMIx plugin that cannot load its library is noticed" {
    pmix=$(realpath "$(pkg-config --variable=libdir pmix)/libpmix.so")
    [[ $(sfathom check) == *"srun has --mpi=pmix"* ]]
    run -0 unshare --mount sh -c "mount --bind /dev/null $pmix && sfathom check"
    [[ $output == *"srun has no --mpi=pmix"* ]]
}
