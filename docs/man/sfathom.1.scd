sfathom(1)

# NAME

sfathom - report on Slurm jobs, queues, nodes and FPGA boards, and replay job histories

# SYNOPSIS

*sfathom* [_COMMAND_] [_OPTION_]... [_OPERAND_]

# DESCRIPTION

Without a command, *sfathom* prints a table of jobs and steps from Fathom's
records, and takes the flags of *sacct*(1). Users see their own jobs; root and
the service account see all. Every command also takes *--help* and *--version*.

# COMMANDS

@commands@

# ENVIRONMENT

*SLURM_CONF*
	The slurm.conf that holds Fathom's settings.

*SLURM_TIME_FORMAT*
	How times are printed, as for *sacct*(1).

# EXIT STATUS

0 on success, 1 after an error or a failed check, and 2 for a wrong command line.

# SEE ALSO

*fathom*(7), *fathom.conf*(5), *fathomd*(8), *sacct*(1)
