#!/usr/bin/env bash
# Runs LAMMPS on two ranks for 6 s. From 2 s to 4 s, another process competes for rank 1's core.
#   sbatch --variance disturbed-lammps.sh [melt.lmp]
#SBATCH --job-name=lammps --ntasks=2 --time=2
set -euo pipefail

run_rank() {
    local cpus cpu
    read -ra cpus <<<"$(taskset -cp $$ | sed 's/.*: //' | tr , '\n' |
        while IFS=- read -r first last; do seq "$first" "${last:-$first}"; done | xargs)"
    cpu=${cpus[SLURM_PROCID % ${#cpus[@]}]}
    if ((SLURM_PROCID == 1)); then
        (
            until [[ -s $2 ]]; do sleep 0.1; done
            sleep 2
            timeout 2 taskset -c "$cpu" sh -c 'while :; do :; done'
        ) &
    fi
    exec taskset -c "$cpu" lmp -in "$1" -var ready "$2" -log none -screen none -nocite
}
export -f run_rank

ready=$(mktemp "$PWD/.lammps-ready.XXXXXX")
trap 'rm -f "$ready"' EXIT
# Ranks that spin while they wait are what a production run has, even on a small machine.
export OMP_NUM_THREADS=1 OMPI_MCA_mpi_yield_when_idle=0
srun --mpi=pmix bash -c 'run_rank "$@"' lammps "${1:-melt.lmp}" "$ready"
