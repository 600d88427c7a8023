/* Tells the agent who is in each communicator, so that it can name whom a stuck call waits for. */
#ifndef PSC_MONITOR_MPI_ROSTERS_H
#define PSC_MONITOR_MPI_ROSTERS_H

#include "monitor/mpi/abi.h"
#include "proto/segment.h"

/* All members of a small group, or evenly spaced ones of a large group. */
struct psc_group_sample {
    int size, count;
    int ranks[PSC_ROSTER_RANKS], world_ranks[PSC_ROSTER_RANKS];
};

/* Asks MPI, so must not have the lock. */
struct psc_group_sample psc_group_sample(psc_handle comm, bool remote);

/* Of size 0 if the group is large and irregular. */
struct psc_roster psc_roster_of(const struct psc_group_sample *sample);

/* The entry in the segment, or NULL. Both need the lock. */
struct psc_roster *psc_roster_publish(psc_handle comm, const struct psc_roster *roster);
/* Accepts NULL. */
void psc_roster_withdraw(struct psc_roster *entry);

#endif
