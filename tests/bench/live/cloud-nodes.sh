# shellcheck shell=bash
# For contrib/cluster --setup: nodes without a slurmd. They power up for ever, and their jobs wait.

sed -i 's/^NodeName=DEFAULT/& State=CLOUD/' "$SLURM_CONF"
for line in {Suspend,Resume}Program=/bin/true SuspendTime=60000 ResumeTimeout=60000; do
    set_conf "$line"
done

start_cluster() {
    start_daemon munged
    start_daemon fathomd
    start_daemon slurmctld
}
