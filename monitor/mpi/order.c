#include "monitor/mpi/order.h"

#include "monitor/core/ring.h"

enum {
    HORIZON = 128,         /* how far the queue is searched */
    MAX_LEFT = 64,         /* completed receives that may wait in it */
    MAX_RENUMBERED = 1024, /* size of the request table up to which a cancel corrects it */
};

struct psc_request *psc_order_queue;
static struct psc_request **queue_end = &psc_order_queue;
static int left_count;
static unsigned queued_on[256]; /* by the low bits of a communicator's id */

static bool overlap(const struct psc_envelope *posted, const struct psc_envelope *message)
{
    return posted->comm_id == message->comm_id &&
           (posted->rank == message->rank || posted->rank == psc_mpi.abi.any_source) &&
           (posted->tag == message->tag || posted->tag == psc_mpi.abi.any_tag);
}

static bool is_contested_before(const struct psc_request *end, const struct psc_envelope *envelope)
{
    int searched = 0;

    for (const struct psc_request *queued = psc_order_queue; queued != end; queued = queued->next)
        if (++searched > HORIZON || overlap(&queued->envelope, envelope))
            return true;
    return false;
}

bool psc_order_contests(struct psc_envelope envelope)
{
    return envelope.comm_id && queued_on[(uint8_t)envelope.comm_id] &&
           is_contested_before(NULL, &envelope);
}

void psc_order_enqueue(struct psc_request *request)
{
    request->number.peer = NULL;
    if (!request->envelope.comm_id)
        return;
    request->queued = true;
    queued_on[(uint8_t)request->envelope.comm_id]++;
    request->doubtful = false;
    request->link = queue_end;
    request->next = NULL;
    *queue_end = request;
    queue_end = &request->next;
}

static void dequeue(struct psc_request *request)
{
    queued_on[(uint8_t)request->envelope.comm_id]--;
    *request->link = request->next;
    if (request->next)
        request->next->link = request->link;
    else
        queue_end = request->link;
    request->queued = false;
}

static void log_wait(struct psc_record wait, const struct psc_number *number)
{
    if (!number->peer || !wait.flags)
        return;
    wait.id = psc_number_id(number) ^ 1;
    wait.peer = number->peer->rank;
    wait.partner = PSC_PARTNER_SENDER;
    psc_ring_write(&wait, 1);
}

static void number(struct psc_request *request)
{
    struct psc_number number = psc_number_take(&request->envelope, PSC_INCOMING, request->posted);

    dequeue(request);
    if (request->doubtful)
        number.peer = NULL;
    if (request->completed) {
        log_wait(request->wait, &number);
        left_count--;
        psc_request_destroy(request);
    } else {
        request->number = number;
    }
}

void psc_order_advance(void)
{
    struct psc_request **link = &psc_order_queue;

    for (int passed = 0; *link && passed < HORIZON;) {
        struct psc_request *request = *link;
        if (psc_is_wildcard(&request->envelope) ||
            is_contested_before(request, &request->envelope)) {
            link = &request->next;
            passed++;
        } else {
            number(request);
        }
    }
}

/* Keeps the counts right for the messages to come, and gives up on the waits of these. */
static void stop_waiting_for_wildcards(void)
{
    struct psc_request **link = &psc_order_queue;

    while (*link) {
        (*link)->doubtful = true;
        if (psc_is_wildcard(&(*link)->envelope))
            link = &(*link)->next;
        else
            number(*link);
    }
}

static void leave_copy(struct psc_request *request, struct psc_record wait)
{
    struct psc_request *copy = psc_request_create();

    if (!copy) {
        dequeue(request);
        return;
    }
    *copy = *request;
    copy->completed = true;
    copy->wait = wait;
    *copy->link = copy;
    *(copy->next ? &copy->next->link : &queue_end) = &copy->next;
    request->queued = false;
    if (++left_count > MAX_LEFT)
        stop_waiting_for_wildcards();
}

void psc_order_leave(struct psc_request *request, struct psc_call *call, bool only_partner)
{
    bool logs_wait = only_partner && call->stratum == PSC_LONG;

    leave_copy(request, logs_wait ? psc_call_record(call) : (struct psc_record){0});
    if (psc_call_could_wait(call))
        psc_call_add_partner(call, PSC_PARTNER_SENDER, 0, 0, 0);
}

void psc_order_withdraw(struct psc_request *request)
{
    if (!request->queued)
        return;
    if (psc_is_wildcard(&request->envelope)) {
        psc_streams_spoil(&request->envelope);
        dequeue(request);
    } else {
        leave_copy(request, (struct psc_record){0});
    }
    psc_order_advance();
}

static void renumber_after(const struct psc_number *cancelled)
{
    for (size_t i = 0; psc_requests.mask < MAX_RENUMBERED && i <= psc_requests.mask; i++) {
        struct psc_request *other = psc_requests.entries[i].value;
        if (!other || !other->active || other->kind > PSC_RECEIVE || !other->number.peer ||
            other->number.bucket != cancelled->bucket)
            continue;
        uint64_t distance = psc_ordinal(other->number.value - cancelled->value);
        if (distance > 0 && distance <= MAX_RENUMBERED)
            other->number.value -= cancelled->step;
    }
}

void psc_order_cancel(struct psc_request *request)
{
    struct psc_number *number = &request->number;

    if (request->queued) {
        dequeue(request);
        psc_order_advance();
    } else if (number->peer) {
        if (*number->bucket != number->value)
            renumber_after(number);
        *number->bucket -= number->step;
    }
    number->peer = NULL;
}
