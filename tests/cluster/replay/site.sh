# shellcheck shell=bash
# Fair share and QOS, on a cluster whose clients may be configless.
cat >"$FATHOM_CLUSTER/etc/accounts" <<END
add qos urgent Priority=100 UsageFactor=2
modify qos normal set MaxJobsPerUser=2
add account science Fairshare=5
add account physics,biology Parent=science
add user user1 Account=physics QOS=normal,urgent
add user user2 Account=biology
END
set_conf AccountingStorageEnforce=limits,qos
set_conf PriorityWeightFairshare=10000
set_conf PriorityWeightQOS=100000
set_conf SlurmctldParameters=enable_configless
set_conf "PartitionName=quiet Nodes=node1 Hidden=YES MaxTime=60"
