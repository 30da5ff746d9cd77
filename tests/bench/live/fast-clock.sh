# shellcheck shell=bash
# For contrib/cluster --setup: runs slurmctld's clock $SPEED times as fast, and adds 250 users.

preloads=("$FATHOM_CLUSTER/fathom/tests/fast_clock.so" /usr/lib/*/faketime/libfaketimeMT.so.1)
printf '%s\n' "LD_PRELOAD=${preloads[*]}" "FAKETIME=+0 x$SPEED" \
    FAKETIME_FORCE_MONOTONIC_FIX=0 >"$FATHOM_CLUSTER/etc/slurmctld.env"
for line in MessageTimeout=100 SlurmdTimeout=0 BatchStartTimeout=6000 MinJobAge=1000000 \
    SlurmctldDebug=error; do
    set_conf "$line"
done
set_sched "$SCALED_PERIODS"

for id in {62000..62249}; do
    echo "trace$id:x:$id:$id::/tmp:/bin/sh" >>"$FATHOM_CLUSTER/host/passwd"
    echo "trace$id:x:$id:" >>"$FATHOM_CLUSTER/host/group"
done
