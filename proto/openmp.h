/* What OpenMP costs a rank, as its segment holds it. All times are ticks. */
#ifndef PSC_PROTO_OPENMP_H
#define PSC_PROTO_OPENMP_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

enum {
    PSC_MAX_CONSTRUCTS = 65535,
    PSC_MAX_SHARES = 1 << 18,
    PSC_MAX_TEAM = 1024,
};

enum psc_directive {
    PSC_OMP_PARALLEL,
    PSC_OMP_FOR,
    PSC_OMP_BARRIER,
    PSC_OMP_SECTIONS,
    PSC_OMP_SINGLE,
    PSC_OMP_MASTER,
    PSC_OMP_ORDERED,
    PSC_OMP_CRITICAL,
    PSC_OMP_LOCK,
    PSC_OMP_ATOMIC,
    PSC_OMP_TASK,
    PSC_OMP_DIRECTIVES,
};

/* A construct in one word: an address, what kind of address, and a directive. */
typedef uint64_t psc_code;

#define PSC_CODE_ADDRESS ((UINT64_C(1) << 56) - 1)
#define PSC_CODE_ENTRY (UINT64_C(1) << 56) /* of an outlined function; else a return address */
enum {
    PSC_CODE_DIRECTIVE_SHIFT = 57
};

static inline psc_code psc_code_as(psc_code code, enum psc_directive directive)
{
    return (code & (PSC_CODE_ADDRESS | PSC_CODE_ENTRY)) | (uint64_t)directive
                                                              << PSC_CODE_DIRECTIVE_SHIFT;
}

static inline unsigned psc_code_directive(psc_code code)
{
    return (unsigned)(code >> PSC_CODE_DIRECTIVE_SHIFT);
}

/* One thread's part in the barriers of a construct. */
struct psc_thread_share {
    uint64_t lost, work;
    uint64_t delay; /* that it caused by being the last */
};

/* One kind of cost at one construct, in the teams of one size that one thread has led. */
struct psc_construct {
    alignas(64) uint64_t count;
    uint64_t lost, work; /* by each of the threads, beside their shares */
    uint64_t excess;     /* by which the teams would have been faster without the late work */
    uint64_t pieces, piece_ticks; /* tasks or sections */
    uint64_t first, last;         /* when it was met */

    uint64_t dense; /* the monitor's own: see psc_entry_begin */
    psc_code code;
    _Atomic uint32_t ready; /* set when the other fields of this paragraph are filled */
    uint32_t shares;        /* 1 + the index of the first, or 0 */
    uint16_t index, module;
    uint16_t leader;                /* the index of the thread that leads the teams */
    uint16_t first_thread, threads; /* OpenMP's numbers of those that it is about */
    uint8_t cost;                   /* enum psc_metric */
    uint8_t context;
};

/* Serial code is what the first thread runs outside regions and outside MPI. */
struct psc_serial {
    uint64_t since; /* 0 inside a region */
    uint64_t mpi_ticks_before;
    uint32_t threads;       /* of the largest team */
    uint32_t other_leaders; /* other threads start regions too, so nothing is known to be serial */
};

#endif
