#!/bin/bash
# A PBS job under psc:  qsub pbs_job.sh
# Untested: this script has never run under PBS.
#PBS -l select=2:ncpus=1:mpiprocs=1
#PBS -l walltime=00:10:00
#PBS -V

cd "$PBS_O_WORKDIR" || exit

# Put psc_frontend before the line that you have. It learns of the other nodes from PBS_NODEFILE.
psc_frontend --propfile="psc-$PBS_JOBID.psc" -- mpirun -n 2 ./late_sender
