# shellcheck shell=bash
# Makes node2 a host of its own, with its own name, spool and fathomd. The store is a small file
# system, which each host mounts on a folder of its own. So is each spool.
# shellcheck source=tests/cluster/reports/hosts.bash
source "$FATHOM_SOURCE/tests/cluster/reports/hosts.bash"

install -d -o "$(account fathom)" "$FATHOM_CLUSTER"/{shared,store2}
mount -t tmpfs -o size=8m,mode=755,uid="$(id -u "$(account fathom)")" store "$FATHOM_CLUSTER/shared"
for host in head node2; do
    mount_store "$host"
    mount --mkdir -t tmpfs -o size=8m,mode=755 spool "$(spool_of "$host")"
done

sed -E 's/fathom_(spool|store)=[^,]*/&2/g' "$SLURM_CONF" >"$FATHOM_CLUSTER/etc/node2.conf"
echo "SLURM_CONF=$FATHOM_CLUSTER/etc/node2.conf" | tee "$FATHOM_CLUSTER"/etc/{node2,fathomd2}.env >/dev/null
start_fathomd node2
