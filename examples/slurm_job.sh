#!/bin/bash
# A Slurm job under psc:  sbatch slurm_job.sh ./late_sender
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --time=10

# Put psc_frontend before the line that you have, be it srun or mpirun. For MPICH, use --mpi=pmi2.
# psc_report reads the file while the job runs, and after scancel or the time limit.
psc_frontend --propfile="psc-$SLURM_JOB_ID.psc" -- srun --mpi=pmix "$@"
