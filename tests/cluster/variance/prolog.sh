# shellcheck shell=bash
# Enables scrontab, and has a TaskProlog that runs what the job has in PROLOG_DOES.
cat >"$FATHOM_CLUSTER/etc/task-prolog" <<'END'
#!/bin/sh
eval "$PROLOG_DOES"
END
chmod 755 "$FATHOM_CLUSTER/etc/task-prolog"
set_conf "TaskProlog=$FATHOM_CLUSTER/etc/task-prolog"
set_conf ScronParameters=enable
