/* What the launcher tells a rank about its job. */
#ifndef PSC_MONITOR_MPI_LAUNCHER_H
#define PSC_MONITOR_MPI_LAUNCHER_H

#include <stdint.h>

/* The same on all ranks of one MPI_COMM_WORLD, and different for any other of the run. */
uint64_t psc_launcher_job(int world_size);

/* The job's ranks on this host; 1 if the launcher does not tell. */
uint32_t psc_launcher_local_size(int world_size);

#endif
