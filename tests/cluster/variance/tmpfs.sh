# shellcheck shell=bash
# Gives each job a /tmp of its own. Only root can.
if ((EUID == 0)); then
    set_conf JobContainerType=job_container/tmpfs
    set_conf PrologFlags=Contain
    printf 'AutoBasePath=true\nBasePath=%s\n' "$FATHOM_CLUSTER/jobs" >"$FATHOM_CLUSTER/etc/job_container.conf"
fi
