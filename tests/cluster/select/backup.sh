# shellcheck shell=bash
# For contrib/cluster --setup: a second controller, "backup", which the test starts itself.

echo "127.0.0.2 backup" >>"$FATHOM_CLUSTER/host/hosts"
echo SlurmctldHost=backup >>"$SLURM_CONF"
set_conf CommunicationParameters=NoCtldInAddrAny
set_conf SlurmctldTimeout=4
