# shellcheck shell=bash
# Gives each job a /tmp of its own. Only root can.
if ((EUID == 0)); then
    set_conf JobContainerType=job_container/tmpfs
    set_conf PrologFlags=Contain
    for node in node1 node2; do
        echo "NodeName=$node AutoBasePath=true BasePath=$FATHOM_CLUSTER/$node-jobs"
    done >"$FATHOM_CLUSTER/etc/job_container.conf"
fi
