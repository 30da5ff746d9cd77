# shellcheck shell=bash
# Makes node2 a host of its own, with its own name, spool and fathomd, and gives the store a small
# file system to itself.

mount -t tmpfs -o size=8m,mode=755,uid="$(id -u "$(account fathom)")" store "$FATHOM_CLUSTER/store"

sed 's|\(fathom_spool=[^,]*\)|\12|' "$SLURM_CONF" >"$FATHOM_CLUSTER/etc/node2.conf"
echo "SLURM_CONF=$FATHOM_CLUSTER/etc/node2.conf" | tee "$FATHOM_CLUSTER"/etc/{node2,fathomd2}.env >/dev/null
launch fathomd2 unshare --uts bash -c 'hostname node2 && exec fathomd'
await fathomd2 grep -q "is running" "$FATHOM_CLUSTER/log/fathomd2.log"
