# shellcheck shell=bash
# For contrib/cluster --setup: runs slurmctld's clock $SPEED times as fast, and adds 250 users.

printf '%s\n' "LD_PRELOAD=$(echo /usr/lib/*/faketime/libfaketimeMT.so.1)" "FAKETIME=+0 x$SPEED" \
    FAKETIME_FORCE_MONOTONIC_FIX=0 >"$FATHOM_CLUSTER/etc/slurmctld.env"
for line in MessageTimeout=100 SlurmdTimeout=0 BatchStartTimeout=6000 MinJobAge=1000000 \
    SlurmctldDebug=error; do
    set_conf "$line"
done
# Slurm's default periods, divided by 30 as the traces' times are, and rounded up.
set_sched bf_continue,bf_interval=1,bf_resolution=2,bf_window=192,bf_max_job_test=1000
set_sched sched_interval=2,default_queue_depth=1000

for id in {62000..62249}; do
    echo "trace$id:x:$id:$id::/tmp:/bin/sh" >>"$FATHOM_CLUSTER/host/passwd"
    echo "trace$id:x:$id:" >>"$FATHOM_CLUSTER/host/group"
done
