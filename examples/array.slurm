#!/bin/bash
# Independent particles, one to a task. Each uses the cores that Slurm gives it.
#SBATCH --array=1-20
#SBATCH --cpus-per-task=8
#SBATCH --time=02:00:00

aureole -shape ellipsoid 0.7 1.4 -eq_rad "${SLURM_ARRAY_TASK_ID}e-1" -lambda 0.55 -m 1.55 0.003 \
  -orient avg -asym -derived -dir "dust/$SLURM_ARRAY_TASK_ID"
