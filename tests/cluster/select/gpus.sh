# shellcheck shell=bash disable=SC2154 # the options are read in contrib/cluster
# For contrib/cluster --setup: the first $GPU_NODES nodes get $GPUS GPUs, which are plain files.

gpus=${GPUS:-2} gpu_nodes=${GPU_NODES:-1}
for ((gpu = 0; gpu < gpus; gpu++)); do
    touch "$FATHOM_CLUSTER/etc/gpu$gpu"
done
echo "NodeName=node[1-$gpu_nodes] Name=gpu File=$FATHOM_CLUSTER/etc/gpu[0-$((gpus - 1))]" \
    >"$FATHOM_CLUSTER/etc/gres.conf"
set_conf GresTypes=gpu
with="NodeName=node[1-$gpu_nodes] Port=[17001-$((17000 + gpu_nodes))] Gres=gpu:$gpus"
without="NodeName=node[$((gpu_nodes + 1))-$nodes] Port=[$((17001 + gpu_nodes))-$((17000 + nodes))]"
sed -i "s/^NodeName=node.*/$with\n$without/" "$SLURM_CONF"
