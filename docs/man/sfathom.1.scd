sfathom(1)

# NAME

sfathom - report on Slurm jobs, queues, nodes and FPGA boards, and replay job histories

# SYNOPSIS

*sfathom* [_COMMAND_] [_OPTION_]... [_OPERAND_]

# DESCRIPTION

Without a command, *sfathom* prints a table of jobs and steps from Fathom's
records, and takes the flags of *sacct*(1). Users see their own jobs; root and
the service account see all. Every command also takes *--help* and *--version*.

*sfathom replay* without a _TRACE_ replays this cluster's last 30 days, on stock
Slurm and under Fathom. It needs slurmdbd, but no plugin. A _TRACE_ is a folder
from *sfathom export*, the output of *sacct -P*, or a file in SWF or CSV.

# COMMANDS

@commands@

# EXAMPLES

When should my jobs start, and what would start them sooner?

	sfathom queue --me -o JobID,Start,StartBy,Why

Would other weights, or a limit, do as much as Fathom?

	sfathom replay --what-if PriorityWeightAge=5000 --what-if "QOS=long MaxJobsPU=4"

Save a month without its names, and replay it on another host:

	sfathom export -S 2026-03-01 -E 2026-04-01 --anonymize march

	sfathom replay march --html march.html

# ENVIRONMENT

*SLURM_CONF*
	The slurm.conf that holds Fathom's settings.

*SLURM_TIME_FORMAT*
	How times are printed, as for *sacct*(1).

# EXIT STATUS

0 on success, 1 after an error or a failed check, and 2 for a wrong command line.

# SEE ALSO

*fathom*(7), *fathom.conf*(5), *fathomd*(8), *sacct*(1)
