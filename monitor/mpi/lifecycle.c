#include "monitor/mpi/lifecycle.h"

#include "monitor/core/ring.h"
#include "monitor/core/weak.h"
#include "monitor/mpi/collectives.h"
#include "monitor/mpi/launcher.h"

#include <stdio.h>

/* Set while MPI_Init runs, which another tool may reach again through PMPI_Init, and after it. */
static atomic_bool taken;

struct psc_start psc_before_init(void)
{
    if (atomic_exchange(&taken, true) || !psc_process_prepare())
        return (struct psc_start){0};
    return (struct psc_start){psc_now()};
}

static void prepare_for_threads(void)
{
    int level = 0;

    psc_mpi.Query_thread(&level);
    psc_the_lock.needed = level == psc_mpi.abi.thread_multiple;
    if (!psc_the_lock.needed)
        return;
    for (struct psc_symbol *symbol = psc_wrappers_symbols; symbol->name; symbol++)
        psc_next_prepare(symbol);
    for (struct psc_symbol *symbol = psc_fortran_symbols; psc_local.binding_caller && symbol->name;
         symbol++)
        psc_next_prepare(symbol);
}

static bool join(enum psc_binding binding)
{
    struct psc_join join = {.local_size = psc_launcher_local_size(psc_mpi.size), .has_mpi = true};

    if (binding == PSC_BOUND) {
        join.job = psc_launcher_job(psc_mpi.size);
        join.rank = (uint32_t)psc_mpi.rank;
        join.size = (uint32_t)psc_mpi.size;
        prepare_for_threads();
    } else {
        snprintf(
            join.problem, sizeof join.problem, "%s",
            binding == PSC_STAND_IN
                ? "its MPI_Init is a serial stand-in, not an MPI library"
                : "its MPI is not one that this psc was built for; see psc's ./configure --help");
    }
    return psc_process_join(&join);
}

void psc_after_init(struct psc_start start, int result, struct psc_callee callee,
                    const void *caller)
{
    PSC_KEEP_ERRNO;
    struct psc_call call;

    if (!start.enter)
        return;
    psc_weak_references_restore();
    enum psc_binding binding = result == 0 ? psc_mpi_bind(caller) : PSC_STAND_IN;
    /* A real library may yet be initialised beside a stand-in. */
    if (binding == PSC_STAND_IN)
        taken = false;
    if (result != 0 || !join(binding) || !psc_call_begin(&call, callee, caller))
        return;
    psc_comms_start();
    call.slot->first = call.enter = start.enter;
    psc_call_stop(&call);
    psc_call_finish(&call, false);
}

/* It waits for all ranks, like a barrier: the only place where ranks that never talk wait. */
void psc_after_finalize(struct psc_call *call, const struct psc_args *args)
{
    struct psc_share share = {.id = psc_hash_text(0, "MPI_Finalize"),
                              .members = (uint32_t)psc_mpi.size,
                              .partner = PSC_PARTNER_BARRIER};

    (void)args;
    psc_share_mark(share, call->enter);
    psc_share_await(&share, call);
    if (call->may_wait)
        psc_call_log_partners(call);
    call->may_wait = false;
    psc_process_leave(call->exit);
}
