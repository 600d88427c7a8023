/* The hooks of MPI_Init and MPI_Finalize. */
#ifndef PSC_MONITOR_MPI_LIFECYCLE_H
#define PSC_MONITOR_MPI_LIFECYCLE_H

#include "monitor/mpi/args.h"

struct psc_start {
    uint64_t enter; /* 0 if the call is not the one that joins */
};

/* The exported symbols, each list ending with a NULL name. */
PSC_SHARED struct psc_symbol psc_wrappers_symbols[];
PSC_SHARED struct psc_symbol psc_fortran_symbols[];

struct psc_start psc_before_init(void);

/* Binds to the library and joins the run, or steps aside. */
void psc_after_init(struct psc_start start, int result, struct psc_callee callee,
                    const void *caller);

void psc_after_finalize(struct psc_call *call, const struct psc_args *args);

#endif
