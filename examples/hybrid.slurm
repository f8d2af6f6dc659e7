#!/bin/bash
# One solve too large for a node: a rank on each socket, with a thread on each of its cores.
#SBATCH --nodes=8
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=32
#SBATCH --time=12:00:00
#SBATCH --signal=USR1@600
#SBATCH --requeue
#SBATCH --open-mode=append

# On SIGUSR1 aureole saves a checkpoint and exits with 138; the same command then goes on from it.
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  aureole -shape prism 6 2 -eq_rad 8 -lambda 0.55 -m 1.311 2.3e-9 -dir column
status=$?
[ "$status" -eq 138 ] && scontrol requeue "$SLURM_JOB_ID"
exit "$status"
