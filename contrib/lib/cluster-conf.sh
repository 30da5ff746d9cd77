# shellcheck shell=bash disable=SC2154 # the options are read in contrib/cluster
# The throw-away cluster's configuration files. Scripts given to --setup can call these functions.

# Adds a line to slurm.conf, in place of the one that starts with the same key. Lines for nodes and
# partitions replace only those of the same name.
set_conf() {
    local start=${1%%=*}=
    [[ $start != NodeName= && $start != PartitionName= ]] || start="${1%% *} "
    local kept
    kept=$(awk -v start="$start" 'index(tolower($0), tolower(start)) != 1' "$SLURM_CONF")
    printf '%s\n' "$kept" "$1" | write_conf
}

# Replaces slurm.conf in one step, since a daemon may be reading it.
write_conf() {
    cat >"$SLURM_CONF.new"
    mv "$SLURM_CONF.new" "$SLURM_CONF"
}

# Adds words to SchedulerParameters, in place of those of the same name.
set_sched() {
    local words
    words=$(sed -n 's/^SchedulerParameters=//p' "$SLURM_CONF"),$1
    set_conf "SchedulerParameters=$(tr , '\n' <<<"$words" | tac | awk -F= 'NF && !seen[$1]++' |
        tac | paste -sd,)"
}

# The account of that name, or the caller's where only one account exists.
account() {
    if ((EUID == 0)); then echo "$1"; else id -un; fi
}

write_slurm_conf() {
    cat >"$SLURM_CONF" <<EOF
ClusterName=fathom
SlurmctldHost=head
SlurmUser=$(account slurm)
SlurmdUser=$(account root)
StateSaveLocation=$FATHOM_CLUSTER/state
SlurmctldPidFile=$FATHOM_CLUSTER/state/slurmctld.pid
SlurmdSpoolDir=$FATHOM_CLUSTER/nodes/%n
SlurmdPidFile=$FATHOM_CLUSTER/nodes/%n/slurmd.pid
SlurmdLogFile=$FATHOM_CLUSTER/nodes/%n/slurmd.log
SlurmdParameters=config_overrides
TmpFS=$FATHOM_CLUSTER/nodes/%n/tmp
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
ReturnToService=2
KillWait=2
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=$((memory / cpus / 2 + 1))
PriorityType=priority/multifactor
SchedulerParameters=bf_licenses,bf_interval=1,sched_interval=1,batch_sched_delay=0
Licenses=power:650
NodeName=DEFAULT Sockets=1 CoresPerSocket=$cpus RealMemory=$memory
NodeName=node[1-$nodes] Port=[17001-$((17000 + nodes))]
PartitionName=main Nodes=ALL Default=YES
EOF
}

add_fathom() {
    local plugins=$FATHOM_CLUSTER/fathom/lib/fathom
    set_conf "PluginDir=$plugins:$(sed -n 's/^SlurmPluginDir=//p' "$plugins/built-for.conf")"
    set_sched "fathom_mode=on,fathom_user=$(account fathom)"
    set_sched "fathom_store=$FATHOM_CLUSTER/store,fathom_spool=$FATHOM_CLUSTER/spool"
    install -d -o "$(account fathom)" "$FATHOM_CLUSTER/store"
    echo "optional $plugins/spank_fathom.so" >"$FATHOM_CLUSTER/etc/plugstack.conf"
}

add_accounting() {
    set_conf AccountingStorageType=accounting_storage/slurmdbd
    set_conf AccountingStorageHost=head
    install -m 600 -o "$(account slurm)" /dev/stdin "$FATHOM_CLUSTER/etc/slurmdbd.conf" <<EOF
DbdHost=head
SlurmUser=$(account slurm)
PidFile=$FATHOM_CLUSTER/state/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
EOF
}

# slurm_is_since YEAR.MONTH
slurm_is_since() {
    [[ ! $(slurmd -V | cut -d' ' -f2) < $1 ]]
}

write_configuration() {
    write_slurm_conf
    # A newer slurmd would ask the host's systemd for a cgroup, even if no plugin uses one.
    ! slurm_is_since 24.05 || echo CgroupPlugin=disabled >"$FATHOM_CLUSTER/etc/cgroup.conf"
    chown "$(account slurm)" "$FATHOM_CLUSTER/state"
    ! $fathom || add_fathom
    ! $accounting || add_accounting
    local item
    for item in "${conf_lines[@]}"; do
        set_conf "$item"
    done
    for item in "${sched_words[@]}"; do
        set_sched "$item"
    done
}
