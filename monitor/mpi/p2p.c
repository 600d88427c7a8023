#include "monitor/mpi/p2p.h"

void psc_receive_behind_queue(struct psc_call *call, struct psc_envelope envelope)
{
    struct psc_request request = {.envelope = envelope, .posted = call->enter};

    psc_order_enqueue(&request);
    psc_order_leave(&request, call, !call->partner_count);
}

void psc_after_probe(struct psc_call *call, const struct psc_args *args)
{
    if (args->recv.rank == psc_mpi.abi.proc_null || !psc_call_could_wait(call))
        return;
    struct psc_status status = psc_mpi.abi.read_status(args->statuses);

    psc_lock();
    struct psc_envelope envelope = psc_envelope(args->comm, status.source, status.tag);
    if (psc_order_contests(envelope))
        envelope.peer = NULL;
    struct psc_number number = psc_number_peek(&envelope, PSC_INCOMING);
    psc_unlock();
    psc_number_await(&number, call);
}

void psc_after_matched_probe(struct psc_call *call, const struct psc_args *args)
{
    if (args->recv.rank != psc_mpi.abi.proc_null)
        psc_received(call, args->comm, psc_mpi.abi.read_status(args->statuses));
}

void psc_after_matched_receive(struct psc_call *call, const struct psc_args *args)
{
    if (args->form == PSC_BLOCKING) {
        psc_call_transferred(call, psc_mpi.abi.read_status(args->statuses).bytes);
        return;
    }
    psc_lock();
    struct psc_request *request =
        psc_request_register(psc_handle_at(args->requests, 0), PSC_MATCHED_RECEIVE, 0);
    if (request) {
        request->active = true;
        request->slot = call->slot;
    }
    psc_unlock();
}
