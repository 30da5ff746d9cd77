fathom(7)

# NAME

fathom - the options that Fathom adds to sbatch, salloc and srun

# DESCRIPTION

An option given to *sbatch* or *salloc* holds for every step of the job, unless
a step's *srun* gives another value. No program needs to be recompiled. Read the
results with *sfathom show* _JOB_.

# OPTIONS

@options@

*--gres=vfpga:*N
	N slots of one FPGA board on each node.

# ENVIRONMENT

Each option but *--gres* has a variable for each command, which the command line
overrides. For *--shmem-heap* they are *SBATCH_SHMEM_HEAP*, *SALLOC_SHMEM_HEAP*
and, for srun, *SLURM_SHMEM_HEAP*.

# SEE ALSO

*sfathom*(1), *fathom.conf*(5), *sbatch*(1), *srun*(1)
