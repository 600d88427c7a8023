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
 * called, or every call would seem to come from the binding library. With no call on the way, that
 * compiles to a few stores and a jump. */
#define PSC_FORTRAN_FORWARDER(name, arguments, ...)                                                \
    static PSC_COLD void name##_by_caller(__VA_ARGS__)                                             \
    {                                                                                              \
        void *next = psc_route(psc_local.binding_symbol, psc_local.binding_caller).next;           \
                                                                                                   \
        ((void (*)(__VA_ARGS__))next) arguments;                                                   \
    }                                                                                              \
                                                                                                   \
    static inline void name(struct psc_symbol *symbol, const void *caller, unsigned number,        \
                            __VA_ARGS__)                                                           \
    {                                                                                              \
        void (*next)(__VA_ARGS__) = (void (*)(__VA_ARGS__))psc_next_shared(symbol);                \
                                                                                                   \
        psc_local.binding_caller = caller;                                                         \
        psc_local.binding_number = number;                                                         \
        if (PSC_UNLIKELY(!next)) {                                                                 \
            psc_local.binding_symbol = symbol;                                                     \
            next = name##_by_caller;                                                               \
        }                                                                                          \
        next arguments;                                                                            \
    }

#endif
