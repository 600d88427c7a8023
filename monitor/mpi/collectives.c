#include "monitor/mpi/collectives.h"

void psc_share_mark(struct psc_share share, uint64_t enter)
{
    psc_ring_write(&(struct psc_record){.id = share.id,
                                        .enter = enter,
                                        .members = share.members,
                                        .peer = share.position,
                                        .slot = psc_thread_slot_index(),
                                        .partner = share.partner,
                                        .flags = share.bystander ? PSC_RECORD_EXTRA : 0},
                   1);
}

void psc_collective_post(psc_handle handle, psc_handle comm, struct psc_share share, uint64_t bytes,
                         bool persistent)
{
    struct psc_request *request = psc_request_register(handle, PSC_COLLECTIVE, bytes);

    if (!request)
        return;
    request->envelope.comm = comm;
    request->posted_rank = -1;
    request->share = share;
    request->first_id = share.id;
    request->starts = 0;
    request->pace = (struct psc_pace){0};
    request->persistent = persistent;
    request->active = !persistent;
}

/* Ranks may start their persistent collectives in different orders, so each counts its own. */
void psc_collective_restart(const struct psc_call *call, struct psc_request *request)
{
    if (!request->first_id)
        return;
    request->share.id = psc_hash(~request->first_id, ++request->starts);
    request->share.rarity = psc_rarity(request->starts);
    if (psc_pace_admits(&request->pace, call->exit) || request->share.rarity)
        psc_share_mark(request->share, call->enter);
}
