/* What the code generated from calls.txt is made of. */
#ifndef PSC_MONITOR_MPI_WRAPPER_H
#define PSC_MONITOR_MPI_WRAPPER_H

#include "monitor/mpi/collectives.h"
#include "monitor/mpi/completion.h"
#include "monitor/mpi/epochs.h"
#include "monitor/mpi/lifecycle.h"
#include "monitor/mpi/p2p.h"
#include "monitor/mpi/transfers.h"

/* Fortran bindings call the C functions, which do the measuring. Their entry points only note who
 * called, or every call would seem to come from the binding library. */
#define PSC_FORTRAN_FORWARDER(name, arguments, ...)                                                \
    static inline void name(struct psc_symbol *symbol, const void *caller, __VA_ARGS__)            \
    {                                                                                              \
        const void *outer = psc_local.binding_caller;                                              \
        void (*next)(__VA_ARGS__) = (void (*)(__VA_ARGS__))psc_route(symbol, caller).next;         \
                                                                                                   \
        psc_local.binding_caller = outer ? outer : caller;                                         \
        next arguments;                                                                            \
        psc_local.binding_caller = outer;                                                          \
    }

#endif
