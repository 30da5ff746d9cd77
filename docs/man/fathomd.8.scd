fathomd(8)

# NAME

fathomd - ship Fathom's job records, and share FPGA boards

# SYNOPSIS

*fathomd*

# DESCRIPTION

One *fathomd* runs on each host with a slurmctld or a slurmd. It moves records
from the host's spool to the store, analyses variance profiles, merges and
indexes records, and gives out turns on the host's FPGA boards. It opens no
network port.

It starts as root, prepares the spool, and then becomes the account that
*fathom_user* names. It takes no arguments, stays in the foreground, logs to
standard error, and ends on SIGTERM or SIGINT. While it is down, running jobs go
on, and records wait in the spool.

It follows changes of slurm.conf, *PrivateData* among them. Only *fathom_spool*,
*fathom_user*, *SlurmUser* and *SlurmctldHost* need a restart, and it logs that.

It writes only to the store that it knows as its cluster's own. While that is
not mounted, or hangs, it logs why and records wait. To change to another store
on purpose, run *sfathom adopt*.

# ENVIRONMENT

*SLURM_CONF*
	The slurm.conf that holds Fathom's settings.

# FILES

_/var/spool/fathom_
	The host's spool, unless *fathom_spool* names another.

_/var/lib/fathom_
	The store, unless *fathom_store* names another.

# SEE ALSO

*sfathom*(1), *fathom.conf*(5)
