/* Communicators, windows and files, with ids on which their members agree without a message. */
#ifndef PSC_MONITOR_MPI_COMMS_H
#define PSC_MONITOR_MPI_COMMS_H

#include "monitor/mpi/args.h"
#include "monitor/mpi/pace.h"

/* The `members` of whatever numbers its ranks as the world does. */
enum {
    PSC_WORLD_MEMBERS = 1
};

struct psc_epochs;

struct psc_comm {
    uint64_t id;
    uint64_t members; /* shared by duplicates, which number their peers alike */
    int rank;
    int size; /* of both groups, in an intercommunicator */
    bool inter;
    uint64_t collectives;
    struct psc_pace pace;
    struct psc_roster *roster; /* or NULL */
    struct psc_epochs *epochs; /* of a window; one allocation */
};

PSC_SHARED struct psc_map psc_comms;

/* Needs the lock. NULL for one that reaches another job, or was made where we could not see it;
 * waits on those stay unclassified. */
static inline struct psc_comm *psc_comm_find(psc_handle handle)
{
    return psc_map_get(&psc_comms, handle);
}

void psc_comms_start(void);

/* Each registers the communicator at args->object. `birth` is the id of the collective call on the
 * parent that made it, or 0. */
void psc_comm_duplicated(const struct psc_args *args, uint64_t birth);
void psc_comm_derived(const struct psc_args *args, uint64_t birth);

/* For one that its members made among themselves, with no call on a common parent. */
void psc_comm_founded(psc_handle handle);

void psc_comm_forget(psc_handle handle);
void psc_before_forget_comm(const struct psc_args *args);

#endif
