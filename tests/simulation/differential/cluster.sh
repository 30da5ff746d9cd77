# shellcheck shell=bash
# For contrib/cluster --setup: the site in the folder $CASE, with slurmctld's clock held.

sed -i '/^\(NodeName=node\|PartitionName=\)/d' "$SLURM_CONF"
while read -r line; do
    set_conf "$line"
done <"$CASE/site.conf"
# The clock leaps, so nothing may be taken for late.
set_conf SlurmdTimeout=0
set_conf BatchStartTimeout=65000
# Nor may Slurm end a job at its limit, a moment before the driver does.
set_conf OverTimeLimit=60
set_conf ResvOverRun=60
cp "$CASE/accounts" "$FATHOM_CLUSTER/etc/accounts"

for number in {1..6}; do
    echo "member$number:x:6200$number:6200$number::/tmp:/bin/sh" >>"$FATHOM_CLUSTER/host/passwd"
    echo "member$number:x:6200$number:" >>"$FATHOM_CLUSTER/host/group"
done

clock=$FATHOM_CLUSTER/clock
mkdir "$clock"
mkfifo -m 666 "$clock"/{decay,sched_agent,bckfl}.{go,done}
install -m 666 "$CASE/begin" "$clock/now"
printf '%s\n' "LD_PRELOAD=$FATHOM_CLUSTER/fathom/tests/held_clock.so" "HELD_CLOCK=$clock" \
    >"$FATHOM_CLUSTER/etc/slurmctld.env"
