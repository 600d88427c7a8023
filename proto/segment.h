/* The shared memory of one rank. Its monitor writes it, and its leaf agent reads it without
 * trusting it. Only `requests`, a ring's `tail` and a stack's `state` go the other way.
 * The file is sparse: a page costs memory once it is used. All times are ticks. */
#ifndef PSC_PROTO_SEGMENT_H
#define PSC_PROTO_SEGMENT_H

#include "proto/openmp.h"
#include "proto/stack.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
    PSC_MAX_SLOTS = 65535,
    PSC_NO_SLOT = PSC_MAX_SLOTS,
    PSC_MAX_MODULES = 1024,
    PSC_MAX_HISTOGRAMS = 1024,
    PSC_RING_RECORDS = 32768,
    PSC_STACK_BUFFERS = 4,
    PSC_MAX_WATCHES = 1024,
    PSC_MAX_AWAITED = 62,
    PSC_MAX_ROSTERS = 256,
    PSC_ROSTER_RANKS = 32,
    PSC_MAX_CONTEXTS = 256,
    PSC_MAX_PARTNERS = 128, /* wait records of one call */
};

/* Calls fall into strata by duration. A brief call is too short to hold a wait, short calls are
 * sampled, and every long call is examined. */
enum psc_stratum {
    PSC_SHORT,
    PSC_LONG,
    PSC_BRIEF,
};
enum {
    PSC_SHORT_NS = 1000,
    PSC_LONG_NS = 20000,
};

/* What the time of a call means, whatever its arguments. */
enum psc_family {
    PSC_FAMILY_SETUP, /* MPI_Init and MPI_Finalize: only waiting for a late rank counts */
    PSC_FAMILY_COMMUNICATION,
    PSC_FAMILY_POLL,
    PSC_FAMILY_RMA_SYNC,
    PSC_FAMILY_IO,
};

/* Message sizes by decimal digits: class 0 is 0 to 9 bytes, class 9 a gigabyte and more. */
enum {
    PSC_SIZE_CLASSES = 10
};

enum psc_size_group {
    PSC_SIZE_SMALL, /* under 1000 bytes */
    PSC_SIZE_MEDIUM,
    PSC_SIZE_LARGE, /* from 10^6 bytes */
    PSC_SIZE_NONE,  /* the call moved no message */
    PSC_SIZE_GROUPS,
};

/* Of the mean message. Needs no division, which would cost a wrapper as much as its timer. */
static inline unsigned psc_size_class(uint64_t bytes, uint64_t messages)
{
    unsigned size_class = 0;

    for (uint64_t bound = 10 * messages; bytes >= bound && size_class < PSC_SIZE_CLASSES - 1;
         bound *= 10)
        size_class++;
    return size_class;
}

static inline enum psc_size_group psc_size_group(unsigned size_class)
{
    return size_class < 3 ? PSC_SIZE_SMALL : size_class < 6 ? PSC_SIZE_MEDIUM : PSC_SIZE_LARGE;
}

enum {
    PSC_REQUEST_SIZES = 1,
    PSC_REQUEST_STACKS = 2,
    PSC_REQUEST_SAMPLES = 4, /* served by the agent, and never set in a slot */
};

/* One MPI function, called from one address by one thread. */
struct psc_slot {
    alignas(64) uint64_t count;
    uint64_t ticks;
    uint64_t entered; /* when the call in progress began, or 0 */
    uint64_t bytes;
    uint64_t messages, message_bytes; /* that the calls started or completed */
    uint64_t failed_polls;
    uint64_t poll_ticks;

    _Atomic uint32_t requests;
    uint16_t index;
    uint16_t histogram;        /* 1 + its index, or 0 */
    uint64_t arrived_bytes;    /* of non-blocking receives; any thread may complete them */
    uint64_t stratum_ticks[2]; /* of the short and the long calls that could have waited */
    uint64_t last_post, post_ticks, dense_posts; /* the monitor's own: see psc_call_stop_post */
    uint64_t last;                               /* when the last call returned */

    _Atomic uint32_t ready; /* set when the fields below are filled */
    uint16_t module;        /* PSC_MAX_MODULES if unknown */
    uint16_t thread;
    uint64_t caller; /* return address */
    uint64_t first;  /* when the first call began */
    uint8_t family;
    uint8_t context;
    char call[38];
};

struct psc_histogram {
    uint64_t count[PSC_SIZE_CLASSES];
    uint64_t ticks[PSC_SIZE_CLASSES];
};

struct psc_module {
    uint64_t bias, start, end;
    char path[1000];
};

/* Whom a call may wait for. */
enum psc_partner {
    PSC_PARTNER_SENDER,
    PSC_PARTNER_RECEIVER,
    PSC_PARTNER_EPOCH, /* the other end of a post or a complete */
    /* Members of a collective call. */
    PSC_PARTNER_ROOT,
    PSC_PARTNER_CONTRIBUTORS,
    PSC_PARTNER_TAKERS, /* of what a broadcast's root or a reduction's member sends */
    PSC_PARTNER_ALL,
    PSC_PARTNER_BARRIER,
    PSC_PARTNER_LOWER,
    PSC_PARTNER_FENCE,
    /* No rank: the whole call is the cost. */
    PSC_PARTNER_FILE,
    PSC_PARTNER_TARGET,
    PSC_PARTNERS,
};

static inline bool psc_is_collective(unsigned partner)
{
    return partner >= PSC_PARTNER_ROOT && partner <= PSC_PARTNER_FENCE;
}

enum {
    PSC_RECORD_WAIT = 1, /* a call that may have waited; else a mark, which others may wait for */
    PSC_RECORD_MORE = 2, /* the next record belongs to the same call */
    PSC_RECORD_LONG = 4, /* the call's stratum */
    PSC_RECORD_PARTIAL = 8,    /* the call has further partners, which are not known */
    PSC_RECORD_EXTRA = 16,     /* of a mark: a member of a collective call whom nobody waits for */
    PSC_RECORD_SIZE_SHIFT = 4, /* of a wait: the call's enum psc_size_group */
    PSC_RECORD_RARITY_SHIFT = 6, /* of a short wait: its rarity, less 1 */
};

/* A sampled call of rarity r, from 1 up, stands for 2^(PSC_SAMPLE_BITS + r) calls. */
enum {
    PSC_SAMPLE_BITS = 4,
    PSC_RAREST = 4,
};

/* A wait and the mark that it waited for have the same id, which no other mark has. */
struct psc_record {
    uint64_t id;
    uint64_t enter;
    union {
        uint64_t exit;    /* of a wait */
        uint64_t members; /* of a collective's mark */
    };
    /* The other side's world rank. Members of a collective call have a position instead, and wait
     * for those up to a position: in a scan their rank; 0 for a root and 1 for the others; else 0.
     */
    uint32_t peer;
    uint16_t slot;
    uint8_t partner;
    uint8_t flags;
};

struct psc_ring {
    alignas(64) _Atomic uint64_t head;
    uint64_t dropped;
    alignas(64) _Atomic uint64_t tail;
    alignas(64) struct psc_record records[PSC_RING_RECORDS];
};

enum {
    PSC_STACK_FREE,
    PSC_STACK_FILLING,
    PSC_STACK_FULL,
};

struct psc_stack_buffer {
    _Atomic uint32_t state;
    uint32_t slot;
    uint64_t ticks; /* of the call */
    struct psc_stack_sample sample;
};

/* A rank of a communicator. A negative one stands for all its members. */
struct psc_awaited {
    uint32_t comm; /* the low bits of its handle */
    int32_t rank;
};

/* Who a thread is, and whether it is stuck, and on whom. Those beyond the limit share the last. */
struct psc_watch {
    alignas(64) uint64_t completed_calls; /* polls that failed are none */
    uint64_t mpi_ticks;                   /* of the calls that have returned */
    int32_t id;                           /* the kernel's, or 0 once it has ended */
    uint32_t number;                      /* in its outermost OpenMP team */
    uint64_t awaited_count;               /* by the call in progress; 0 if not known */
    struct psc_awaited awaited[PSC_MAX_AWAITED];
};

/* The world ranks of a communicator's peers: listed if they are few, else evenly spaced. */
struct psc_roster {
    uint32_t comm; /* the low bits of its handle; 0 if the entry is free */
    int32_t size;
    int32_t stride; /* from ranks[0] on; 0 if they are listed */
    int32_t ranks[PSC_ROSTER_RANKS];
};

/* A phase or user region that the program marks, inside the same others. Context 0 is none. */
struct psc_context {
    uint64_t count, ticks;
    uint64_t entered; /* 0 while the program is outside */
    uint8_t parent;
    uint8_t is_phase;
    uint8_t is_early; /* the executions that --delay skips have a context of their own */
    char name[101];
};

struct psc_segment {
    int32_t pid;                 /* as the process itself knows it */
    uint32_t first_thread;       /* the index of the process's main thread, plus 1; or 0 */
    _Atomic uint32_t superseded; /* it has called MPI_Init since, and has joined again */
    uint32_t use_tsc;
    uint32_t concurrent; /* threads may be in MPI at the same time */
    uint64_t joined;
    int64_t age_ns;             /* of the process, then */
    _Atomic uint64_t finalized; /* when MPI_Finalize returned or, without MPI, at exit; or 0 */
    _Atomic uint32_t slot_count, module_count, histogram_count, watch_count;
    _Atomic uint32_t construct_count, share_count, context_count;
    _Atomic uint64_t uncounted_calls; /* made when no slot or construct was left */
    uint32_t context;                 /* the present one */
    _Atomic uint32_t ignored_marks;   /* of phases and regions */
    _Atomic uint32_t ompt_taken;      /* another tool has the OpenMP tools interface */
    alignas(64) struct psc_serial serial;

    struct psc_roster rosters[PSC_MAX_ROSTERS];
    struct psc_watch watches[PSC_MAX_WATCHES];
    struct psc_ring ring;
    /* The first thread's long stretches of serial code, and of work up to a barrier. A record's id
     * is when it began, enter when the thread had done its part, peer the number of the last thread
     * and slot the index of the construct. */
    struct psc_ring stretches;
    struct psc_construct constructs[PSC_MAX_CONSTRUCTS];
    struct psc_thread_share shares[PSC_MAX_SHARES];
    struct psc_context contexts[PSC_MAX_CONTEXTS];
    struct psc_slot slots[PSC_MAX_SLOTS];
    struct psc_module modules[PSC_MAX_MODULES];
    struct psc_histogram histograms[PSC_MAX_HISTOGRAMS];
    struct psc_stack_buffer stacks[PSC_STACK_BUFFERS];
};

#endif
