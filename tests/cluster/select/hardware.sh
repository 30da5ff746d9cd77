# shellcheck shell=bash
# For contrib/cluster --setup: two nodes of 2 sockets, 8 cores and 16 threads. The first has two GPUs,
# which are plain files, of 4 shards each.

touch "$FATHOM_CLUSTER"/etc/gpu{0,1}
printf 'NodeName=node1 %s\n' "Name=gpu File=$FATHOM_CLUSTER/etc/gpu[0-1]" "Name=shard Count=8" \
    >"$FATHOM_CLUSTER/etc/gres.conf"
set_conf GresTypes=gpu,shard
set_conf DefMemPerCPU=100
sed -i 's/^NodeName=DEFAULT.*/NodeName=DEFAULT Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=16000/
    s/^NodeName=node.*/NodeName=node1 Port=17001 Gres=gpu:2,shard:8\nNodeName=node2 Port=17002/' "$SLURM_CONF"
