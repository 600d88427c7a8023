#include "agents/leaf/courier.h"

#include "agents/events.h"
#include "agents/net/dial.h"
#include "agents/tree/arena.h"

enum {
    MAX_ROUTES = 512,
    MAX_QUEUED = 1 << 18, /* letters, in each queue */
    MAX_ASKED = 4096,     /* ranks in one question */
};
static const int64_t redial_pause = 5 * PSC_SECOND;

struct letter {
    uint32_t rank;
    bool is_charge;
    union {
        struct psc_mark mark;
        struct psc_charge charge;
    };
};

/* The way to one other leaf. */
struct route {
    struct psc_courier *courier;
    Psc__Endpoint *endpoint;
    struct psc_dial *dial;
    struct psc_channel *channel;
    int64_t failed;
    GArray *letters;
    unsigned unacknowledged;
};

struct psc_courier {
    const struct psc_agent *agent;
    struct psc_uplink *uplink;
    struct psc_marks *marks;
    const struct psc_courier_handlers *handlers;
    void *context;
    struct psc_rankset *local, *unreachable;
    GHashTable *routes;  /* by the endpoint's name */
    GHashTable *by_rank; /* the routes again */
    GArray *unrouted;    /* letters */
    int64_t asked, ask_pause;
    GHashTable *senders; /* channels from other leaves */
};

static GArray *create_letters(void)
{
    return g_array_new(false, false, sizeof(struct letter));
}

static void destroy_route(gpointer pointer)
{
    struct route *route = pointer;

    psc_dial_cancel(route->dial);
    psc_channel_destroy(route->channel);
    psc_endpoint_destroy(route->endpoint);
    g_array_unref(route->letters);
    g_free(route);
}

struct psc_courier *psc_courier_create(const struct psc_agent *agent, struct psc_uplink *uplink,
                                       struct psc_marks *marks,
                                       const struct psc_courier_handlers *handlers, void *context)
{
    struct psc_courier *courier = g_new(struct psc_courier, 1);

    *courier = (struct psc_courier){
        .agent = agent,
        .uplink = uplink,
        .marks = marks,
        .handlers = handlers,
        .context = context,
        .local = psc_rankset_create(),
        .unreachable = psc_rankset_create(),
        .routes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, destroy_route),
        .by_rank = g_hash_table_new(NULL, NULL),
        .unrouted = create_letters(),
        .senders = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)psc_channel_destroy, NULL)};
    return courier;
}

void psc_courier_destroy(struct psc_courier *courier)
{
    if (!courier)
        return;
    psc_rankset_destroy(courier->local);
    psc_rankset_destroy(courier->unreachable);
    g_hash_table_unref(courier->by_rank);
    g_hash_table_unref(courier->routes);
    g_hash_table_unref(courier->senders);
    g_array_unref(courier->unrouted);
    g_free(courier);
}

void psc_courier_add_local(struct psc_courier *courier, int rank)
{
    psc_rankset_add(courier->local, rank);
}

static void post(struct psc_courier *courier, const struct letter *letter)
{
    if (psc_rankset_has(courier->local, (int)letter->rank)) {
        if (letter->is_charge)
            courier->handlers->charged(&letter->charge, courier->context);
        else
            psc_marks_add(courier->marks, letter->mark);
        return;
    }
    struct route *route = g_hash_table_lookup(courier->by_rank, GUINT_TO_POINTER(letter->rank));
    GArray *queue = route ? route->letters : courier->unrouted;
    if (queue->len < MAX_QUEUED && !psc_rankset_has(courier->unreachable, (int)letter->rank))
        g_array_append_vals(queue, letter, 1);
}

void psc_courier_post(struct psc_courier *courier, uint32_t rank, struct psc_mark mark)
{
    post(courier, &(struct letter){rank, false, .mark = mark});
}

void psc_courier_charge(struct psc_courier *courier, const struct psc_charge *charge)
{
    post(courier, &(struct letter){charge->late, true, .charge = *charge});
}

static Psc__Charge *pack_charge(const struct psc_charge *charge, int64_t offset, GPtrArray *arena)
{
    Psc__Charge *message = psc_arena_message(arena, &psc__charge__descriptor);

    message->site = charge->site;
    message->late = charge->late;
    message->waiter = charge->waiter;
    message->since = charge->since + offset;
    message->until = charge->until + offset;
    message->wait_ns = charge->wait_ns;
    message->mpi_ns = charge->mpi_ns;
    message->weight = charge->weight;
    message->sample_weight = charge->sample_weight;
    message->stops_all = charge->stops_all;
    message->is_urgent = charge->is_urgent;
    return message;
}

static float sane_weight(float weight)
{
    return weight > 0 ? MIN(weight, 1e9F) : 0;
}

static struct psc_charge read_charge(const Psc__Charge *message, int64_t offset)
{
    return (struct psc_charge){message->site,
                               message->late,
                               message->waiter,
                               psc_sane_time(message->since) - offset,
                               psc_sane_time(message->until) - offset,
                               psc_sane_time(message->wait_ns),
                               psc_sane_time(message->mpi_ns),
                               sane_weight(message->weight),
                               sane_weight(message->sample_weight),
                               message->stops_all,
                               message->is_urgent};
}

static void send_letters(struct route *route)
{
    struct psc_time_shift shift;
    Psc__Marks message = PSC__MARKS__INIT;
    guint count = route->letters->len;

    if (!count || psc_channel_is_congested(route->channel) ||
        !psc_uplink_shift(route->courier->uplink, &shift))
        return;
    g_autoptr(GPtrArray) arena = psc_arena_create();
    message.ids = psc_arena_allocate(arena, count, sizeof *message.ids);
    message.times = psc_arena_allocate(arena, count, sizeof *message.times);
    message.aparts = psc_arena_allocate(arena, count, sizeof *message.aparts);
    message.charges = psc_arena_list(arena, count);
    /* On one host the clock is the same, and converting would only add error. */
    if (psc_channel_is_local(route->channel))
        shift = (struct psc_time_shift){0};
    for (guint i = 0; i < count; i++) {
        const struct letter *letter = &g_array_index(route->letters, struct letter, i);
        if (letter->is_charge) {
            message.charges[message.n_charges++] =
                pack_charge(&letter->charge, shift.offset, arena);
            continue;
        }
        message.ids[message.n_ids++] = letter->mark.id;
        message.times[message.n_times++] = letter->mark.time + shift.offset;
        message.aparts[message.n_aparts++] = (uint64_t)letter->mark.apart;
    }
    message.error = shift.error;
    psc_channel_send(route->channel, PSC_FRAME(MARKS, marks, &message));
    route->unacknowledged++;
    g_array_set_size(route->letters, 0);
}

static void check_idle(struct psc_courier *courier)
{
    if (psc_courier_is_idle(courier))
        courier->handlers->idle(courier->context);
}

static void on_route_closed(struct psc_channel *channel, void *context)
{
    struct route *route = context;

    (void)channel;
    g_clear_pointer(&route->channel, psc_channel_destroy);
    route->failed = psc_now_ns();
    route->unacknowledged = 0;
    g_array_set_size(route->letters, 0);
    check_idle(route->courier);
}

static void on_acknowledgement(struct psc_channel *channel, const Psc__Frame *frame, void *context)
{
    struct route *route = context;

    (void)channel, (void)frame;
    route->unacknowledged -= route->unacknowledged > 0;
    if (!route->unacknowledged)
        check_idle(route->courier);
}

static void on_dialled(const struct psc_dial_result *result, void *context)
{
    static const struct psc_channel_handlers handlers = {on_acknowledgement, on_route_closed};
    struct route *route = context;

    route->dial = NULL;
    route->channel = result->channel;
    if (!route->channel) {
        on_route_closed(NULL, route);
        return;
    }
    psc_channel_handle(route->channel, &handlers, route);
    send_letters(route);
}

static void flush_route(struct route *route)
{
    const struct psc_agent *agent = route->courier->agent;

    if (route->channel)
        send_letters(route);
    else if (route->failed && psc_now_ns() - route->failed < redial_pause)
        g_array_set_size(route->letters, 0);
    else if (!route->dial && route->letters->len > 0)
        route->dial = psc_dial(agent->base, agent->contact, route->endpoint, on_dialled, route);
}

static void route_again(struct psc_courier *courier)
{
    g_autoptr(GArray) letters = courier->unrouted;

    courier->unrouted = create_letters();
    for (guint i = 0; i < letters->len; i++)
        post(courier, &g_array_index(letters, struct letter, i));
}

/* The root answers only for ranks that have joined, so the question is put until they have. */
static void ask_for_routes(struct psc_courier *courier)
{
    g_autoptr(psc_rankset) wanted = psc_rankset_create();
    uint32_t ranks[MAX_ASKED];
    Psc__Locate locate = PSC__LOCATE__INIT;

    for (guint i = 0; i < courier->unrouted->len; i++)
        psc_rankset_add(wanted, (int)g_array_index(courier->unrouted, struct letter, i).rank);
    for (int rank = -1; locate.n_ranks < MAX_ASKED && (rank = psc_rankset_next(wanted, rank)) >= 0;)
        ranks[locate.n_ranks++] = (uint32_t)rank;
    locate.ranks = ranks;
    if (locate.n_ranks > 0)
        psc_uplink_send(courier->uplink, PSC_FRAME(LOCATE, locate, &locate));
    courier->asked = psc_now_ns();
    courier->ask_pause = MIN(courier->ask_pause * 5 / 4 + PSC_MS, PSC_SECOND);
}

static void flush_routes(struct psc_courier *courier)
{
    GHashTableIter iterator;
    gpointer route;

    g_hash_table_iter_init(&iterator, courier->routes);
    while (g_hash_table_iter_next(&iterator, NULL, &route))
        flush_route(route);
}

void psc_courier_flush(struct psc_courier *courier)
{
    if (courier->unrouted->len > 0 && psc_now_ns() - courier->asked >= courier->ask_pause) {
        route_again(courier);
        if (psc_uplink_is_ready(courier->uplink))
            ask_for_routes(courier);
    }
    flush_routes(courier);
}

void psc_courier_learn(struct psc_courier *courier, const Psc__Claim *claim)
{
    g_autoptr(psc_rankset) ranks = psc_rankset_create();
    struct route *route = g_hash_table_lookup(courier->routes, claim->endpoint->name);

    psc_rankset_add_encoded(ranks, claim->ranks.data, claim->ranks.len);
    if (!route && g_hash_table_size(courier->routes) < MAX_ROUTES) {
        route = g_new(struct route, 1);
        *route = (struct route){.courier = courier,
                                .endpoint = psc_endpoint_copy(claim->endpoint),
                                .letters = create_letters()};
        g_hash_table_insert(courier->routes, route->endpoint->name, route);
    }
    if (!route)
        psc_rankset_add_all(courier->unreachable, ranks);
    for (int rank = -1; route && (rank = psc_rankset_next(ranks, rank)) >= 0;)
        g_hash_table_insert(courier->by_rank, GINT_TO_POINTER(rank), route);
    courier->ask_pause = 0;
    route_again(courier);
    flush_routes(courier);
}

static void on_sender_closed(struct psc_channel *channel, void *context)
{
    struct psc_courier *courier = context;

    g_hash_table_remove(courier->senders, channel);
}

static void on_marks(struct psc_channel *channel, const Psc__Frame *frame, void *context)
{
    struct psc_courier *courier = context;
    struct psc_time_shift shift = {0};
    Psc__Marks acknowledgement = PSC__MARKS__INIT;

    if (frame->content_case != PSC__FRAME__CONTENT_MARKS) {
        on_sender_closed(channel, courier);
        return;
    }
    /* The root names a leaf only after its claim, which it made knowing the clock. */
    if (!psc_channel_is_local(channel))
        psc_uplink_shift(courier->uplink, &shift);
    const Psc__Marks *batch = frame->marks;
    for (size_t i = 0; i < MIN(batch->n_ids, batch->n_times); i++)
        psc_marks_add(
            courier->marks,
            (struct psc_mark){batch->ids[i], psc_sane_time(batch->times[i]) - shift.offset,
                              psc_sane_time(batch->error) + shift.error,
                              i < batch->n_aparts ? psc_sane_time((int64_t)batch->aparts[i]) : 0});
    for (size_t i = 0; i < batch->n_charges; i++) {
        struct psc_charge charge = read_charge(batch->charges[i], shift.offset);
        courier->handlers->charged(&charge, courier->context);
    }
    psc_channel_send(channel, PSC_FRAME(MARKS, marks, &acknowledgement));
}

void psc_courier_accept(struct psc_courier *courier, struct psc_channel *channel,
                        const Psc__Frame *frame)
{
    static const struct psc_channel_handlers handlers = {on_marks, on_sender_closed};

    g_hash_table_add(courier->senders, channel);
    psc_channel_handle(channel, &handlers, courier);
    on_marks(channel, frame, courier);
}

bool psc_courier_is_idle(const struct psc_courier *courier)
{
    GHashTableIter iterator;
    gpointer value;

    g_hash_table_iter_init(&iterator, courier->routes);
    while (g_hash_table_iter_next(&iterator, NULL, &value)) {
        const struct route *route = value;
        if (route->letters->len > 0 || route->unacknowledged > 0)
            return false;
    }
    return courier->unrouted->len == 0;
}
