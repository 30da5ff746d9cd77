# shellcheck shell=bash
# For contrib/cluster --setup: 2,000 users, and nodes without a slurmd. They power up for ever, and
# their jobs count as running.

sed -i 's/^NodeName=DEFAULT/& State=CLOUD/' "$SLURM_CONF"
for line in {Suspend,Resume}Program=/bin/true SuspendTime=60000 ResumeTimeout=60000; do
    set_conf "$line"
done

for id in {62000..63999}; do
    echo "trace$id:x:$id:$id::/tmp:/bin/sh" >>"$FATHOM_CLUSTER/host/passwd"
    echo "trace$id:x:$id:" >>"$FATHOM_CLUSTER/host/group"
done

# Three users in each.
dump_accounts() {
    echo "Cluster - 'fathom'"
    echo "Parent - 'root'"
    printf "Account - 'account%d'\n" {0..666}
    for id in {0..1999}; do
        echo "Parent - 'account$((id / 3))'"
        echo "User - 'trace$((62000 + id))':DefaultAccount='account$((id / 3))'"
    done
}

start_cluster() {
    start_daemon munged
    start_daemon mariadb
    start_daemon slurmdbd
    dump_accounts >"$FATHOM_CLUSTER/etc/accounts.cfg"
    sacctmgr --immediate load "$FATHOM_CLUSTER/etc/accounts.cfg" &>/dev/null
    start_daemon fathomd
    start_daemon slurmctld
}
