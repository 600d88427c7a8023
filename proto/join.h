/* How a rank joins: one packet on a local socket, with its segment attached. Needs libc alone. */
#ifndef PSC_PROTO_JOIN_H
#define PSC_PROTO_JOIN_H

#include <stdbool.h>
#include <stdint.h>

/* A list that describes the run. Its first item names the socket on which the frontend takes in
 * ranks, and the next two are a struct psc_wishes. Open MPI passes variables with this prefix to
 * other hosts, and not on a command line. */
#define PSC_RUN_VARIABLE "OMPI_PSC_RUN"
/* Set only if the run can reach other hosts. */
#define PSC_KEY_VARIABLE "OMPI_PSC_KEY"

/* What a monitor has to know from its first event on. */
struct psc_wishes {
    bool openmp; /* is measured */
    int delay;   /* executions of each phase that are kept apart */
};

/* An agent finds here the socket through which its ranks come. */
enum {
    PSC_INHERITED_FD = 3
};

/* Covers this packet, the segment and the messages. */
enum {
    PSC_PROTOCOL_VERSION = 2
};

struct psc_join {
    uint32_t version;
    int32_t pid; /* filled in by the door, from the kernel's word */
    uint64_t job;
    uint32_t rank, size;
    uint32_t local_size; /* the job's ranks on this host; 1 if the launcher does not tell */
    uint32_t has_mpi;    /* else it is a job of its own */
    uint32_t leaving;    /* it has ended its work, and waits for this connection to be closed */
    char problem[160];   /* why there is no segment */
};

/* Neither raises SIGPIPE. `segment` is a descriptor, or -1 for none. */
bool psc_join_send(int socket, const struct psc_join *join, int segment);
/* 1 for a packet, 0 if none is there yet, -1 at the end or for a malformed one. */
int psc_join_receive(int socket, struct psc_join *join, int *segment);

#endif
