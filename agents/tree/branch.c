#include "agents/tree/branch.h"

#include "agents/events.h"
#include "agents/tree/arena.h"
#include "agents/tree/gathering.h"
#include "agents/tree/summary_wire.h"
#include "agents/tree/uplink.h"

#include <math.h>

enum {
    MAX_CHILDREN = 1 << 16
};

/* Long enough for a lost relay's children to come to us. */
static const int64_t mourning = PSC_SECOND;
/* Children's news of one collective call is held this long, to go up as one. */
static const int64_t gathering_delay = 20 * PSC_MS;
static const int64_t gathering_patience = 500 * PSC_MS;

struct psc_branch {
    struct event_base *base;
    bool is_root;
    int job_size;
    const struct psc_branch_handlers *handlers;
    void *context;
    GPtrArray *children;
    Psc__Stage order;
    struct psc_gatherings *gatherings; /* NULL until needed */
    struct event *flush, *give_up;
};

struct child {
    struct psc_branch *branch;
    uint32_t agent;
    uint64_t bit;
    struct psc_channel *channel; /* NULL once it has gone */
    struct event *timer;         /* for its silence, and then for the mourning */
    bool replaced;               /* its children have come to us */
    bool heir;                   /* a failed parent's last word may have spoken for it */
    Psc__Stage stage;
    uint32_t ranks;
    Psc__Frame *summary;
};

static void drop_summary(struct child *child)
{
    if (child->summary)
        psc__frame__free_unpacked(g_steal_pointer(&child->summary), NULL);
}

static void destroy_child(gpointer pointer)
{
    struct child *child = pointer;

    psc_channel_destroy(child->channel);
    event_free(child->timer);
    drop_summary(child);
    g_free(child);
}

static void lose(struct child *child)
{
    if (!child->channel)
        return;
    event_del(child->timer);
    if (child->stage < PSC__STAGE__FINAL)
        psc_timer_set(child->timer, mourning);
    g_clear_pointer(&child->channel, psc_channel_destroy);
}

static void time_out(struct child *child)
{
    lose(child);
    child->branch->handlers->changed(child->stage < PSC__STAGE__FINAL, child->branch->context);
}
PSC_CALLBACK(on_timer, time_out)

static void on_closed(struct psc_channel *channel, void *context)
{
    (void)channel;
    time_out(context);
}

static struct child *find_child(const struct psc_branch *branch, uint32_t agent)
{
    for (guint i = 0; i < branch->children->len; i++)
        if (((struct child *)branch->children->pdata[i])->agent == agent)
            return branch->children->pdata[i];
    return NULL;
}

static struct child *child_named(struct psc_branch *branch, uint32_t agent)
{
    struct child *child = find_child(branch, agent);

    if (child)
        return child;
    child = g_new0(struct child, 1);
    child->branch = branch;
    child->agent = agent;
    child->bit = UINT64_C(1) << branch->children->len % 64;
    child->timer = evtimer_new(branch->base, on_timer, child);
    g_ptr_array_add(branch->children, child);
    return child;
}

static void answer_ping(struct child *child, const Psc__Ping *ping)
{
    Psc__Ping pong = PSC__PING__INIT;
    struct psc_time_shift shift = {0};

    pong.has_root_time = pong.has_parent_time = pong.has_error =
        child->branch->handlers->shift(&shift, child->branch->context);
    pong.sent = ping->sent;
    pong.parent_time = psc_now_ns();
    pong.root_time = pong.parent_time + shift.offset;
    pong.error = shift.error;
    if (!psc_channel_is_congested(child->channel))
        psc_channel_send(child->channel, PSC_FRAME(PING, ping, &pong));
}

static void hear_status(struct child *child, const Psc__Status *status)
{
    child->stage = MIN(status->stage, PSC__STAGE__FINAL);
    child->ranks = MIN(status->ranks, PSC_MAX_RANKS);
    if (status->summary) {
        drop_summary(child);
        child->summary = psc_channel_keep_frame(child->channel);
    }
    child->branch->handlers->changed(status->summary, child->branch->context);
}

static void hear_gatherings(struct child *child, const Psc__Gatherings *message)
{
    struct psc_branch *branch = child->branch;

    if (!branch->gatherings)
        branch->gatherings = psc_gatherings_create();
    psc_gatherings_from_child(branch->gatherings, message, child->bit);
    psc_timer_ensure(branch->flush, gathering_delay);
    if (branch->is_root)
        psc_timer_ensure(branch->give_up, 2 * gathering_patience);
}

static void hear_locate(const struct child *child, const Psc__Locate *locate)
{
    Psc__Locate onward = *locate;
    g_autofree uint32_t *path = g_new(uint32_t, locate->n_path + 1);

    for (size_t i = 0; i < locate->n_path; i++)
        path[i] = locate->path[i];
    path[onward.n_path++] = child->agent;
    onward.path = path;
    child->branch->handlers->upward(PSC_FRAME(LOCATE, locate, &onward), child->branch->context);
}

static void on_frame(struct psc_channel *channel, const Psc__Frame *frame, void *context)
{
    struct child *child = context;

    (void)channel;
    psc_timer_set(child->timer, PSC_SILENCE);
    switch (frame->content_case) {
    case PSC__FRAME__CONTENT_PING:
        answer_ping(child, frame->ping);
        break;
    case PSC__FRAME__CONTENT_STATUS:
        hear_status(child, frame->status);
        break;
    case PSC__FRAME__CONTENT_GATHERINGS:
        hear_gatherings(child, frame->gatherings);
        break;
    case PSC__FRAME__CONTENT_LOCATE:
        hear_locate(child, frame->locate);
        break;
    case PSC__FRAME__CONTENT_CLAIM:
        child->branch->handlers->upward(frame, child->branch->context);
        break;
    default:
        time_out(child);
    }
}

static void send_order(const struct child *child)
{
    Psc__Order order = PSC__ORDER__INIT;

    order.stage = child->branch->order;
    if (child->channel && order.stage != PSC__STAGE__RUNNING)
        psc_channel_send(child->channel, PSC_FRAME(ORDER, order, &order));
}

/* A last word stands, as some of those it spoke for may have gone. Returns whether there is one. */
static bool succeed(struct child *failed)
{
    lose(failed);
    if (failed->stage == PSC__STAGE__FINAL)
        return true;
    drop_summary(failed);
    failed->replaced = true;
    return false;
}

bool psc_branch_attach(struct psc_branch *branch, struct psc_channel *channel,
                       const Psc__Attach *attach)
{
    static const struct psc_channel_handlers handlers = {on_frame, on_closed};
    bool heir = false;

    if (attach->n_failed_parents > PSC_MAX_RELAY_LEVELS || branch->children->len >= MAX_CHILDREN)
        return false;
    for (size_t i = 0; i < attach->n_failed_parents; i++)
        heir |= succeed(child_named(branch, attach->failed_parents[i]));
    struct child *child = child_named(branch, attach->agent);
    if (child->replaced)
        return false;
    psc_channel_destroy(child->channel);
    child->channel = channel;
    child->heir = heir;
    child->stage = PSC__STAGE__RUNNING;
    psc_channel_handle(channel, &handlers, child);
    psc_timer_set(child->timer, PSC_SILENCE);
    send_order(child);
    branch->handlers->changed(false, branch->context);
    return true;
}

static void send_answers(const struct child *child, const GArray *answers)
{
    g_autofree Psc__Gathering **items = g_new(Psc__Gathering *, answers->len);
    Psc__Gatherings message = PSC__GATHERINGS__INIT;

    message.items = items;
    for (guint i = 0; i < answers->len; i++)
        if (g_array_index(answers, struct psc_answer, i).askers & child->bit)
            items[message.n_items++] = g_array_index(answers, struct psc_answer, i).outcome;
    if (message.n_items > 0 && child->channel && !psc_channel_is_congested(child->channel))
        psc_channel_send(child->channel, PSC_FRAME(GATHERINGS, gatherings, &message));
}

void psc_branch_flush(struct psc_branch *branch)
{
    if (!branch->gatherings)
        return;
    g_autoptr(GPtrArray) arena = psc_arena_create();
    g_autoptr(GPtrArray) up = g_ptr_array_new();
    g_autoptr(GArray) down = g_array_new(false, false, sizeof(struct psc_answer));
    Psc__Gatherings message = PSC__GATHERINGS__INIT;

    psc_gatherings_collect(branch->gatherings, (struct psc_time_shift){0}, arena,
                           branch->is_root ? NULL : up, down);
    for (guint i = 0; i < branch->children->len; i++)
        send_answers(branch->children->pdata[i], down);
    message.items = (Psc__Gathering **)up->pdata;
    message.n_items = up->len;
    if (up->len > 0)
        branch->handlers->upward(PSC_FRAME(GATHERINGS, gatherings, &message), branch->context);
}
PSC_CALLBACK(on_flush, psc_branch_flush)

static void give_up_on_stale(struct psc_branch *branch)
{
    psc_gatherings_give_up(branch->gatherings, psc_now_ns() - gathering_patience);
    psc_branch_flush(branch);
}
PSC_CALLBACK(on_give_up, give_up_on_stale)

void psc_branch_descend(struct psc_branch *branch, const Psc__Frame *frame)
{
    if (frame->content_case == PSC__FRAME__CONTENT_GATHERINGS && branch->gatherings) {
        psc_gatherings_from_parent(branch->gatherings, frame->gatherings,
                                   (struct psc_time_shift){0});
        psc_branch_flush(branch);
    } else if (frame->content_case == PSC__FRAME__CONTENT_CLAIM && frame->claim->n_path > 0) {
        Psc__Claim onward = *frame->claim;
        const struct child *child = find_child(branch, onward.path[--onward.n_path]);
        if (child && child->channel && !psc_channel_is_congested(child->channel))
            psc_channel_send(child->channel, PSC_FRAME(CLAIM, claim, &onward));
    }
}

void psc_branch_order(struct psc_branch *branch, Psc__Stage stage)
{
    if (stage <= branch->order)
        return;
    if (branch->is_root && branch->gatherings && stage >= PSC__STAGE__SETTLED)
        psc_gatherings_give_up(branch->gatherings, INT64_MAX);
    psc_branch_flush(branch);
    branch->order = stage;
    for (guint i = 0; i < branch->children->len; i++)
        send_order(branch->children->pdata[i]);
}

Psc__Stage psc_branch_ordered(const struct psc_branch *branch)
{
    return branch->order;
}

Psc__Status psc_branch_status(const struct psc_branch *branch)
{
    Psc__Status status = PSC__STATUS__INIT;

    status.stage = CLAMP(branch->order, PSC__STAGE__DRAINED, PSC__STAGE__FINAL);
    if (branch->children->len == 0 && branch->order == PSC__STAGE__RUNNING)
        status.stage = PSC__STAGE__RUNNING;
    for (guint i = 0; i < branch->children->len; i++) {
        const struct child *child = branch->children->pdata[i];
        if (child->channel)
            status.stage = MIN(status.stage, child->stage);
        else if (event_pending(child->timer, EV_TIMEOUT, NULL))
            status.stage = PSC__STAGE__RUNNING;
        if (child->channel || child->stage == PSC__STAGE__FINAL)
            status.ranks += child->ranks;
    }
    return status;
}

bool psc_branch_has_live_children(const struct psc_branch *branch)
{
    for (guint i = 0; i < branch->children->len; i++)
        if (((const struct child *)branch->children->pdata[i])->channel)
            return true;
    return false;
}

static bool is_spoken_for(const struct psc_summary *summary, const Psc__Summary *part)
{
    g_autoptr(psc_rankset) ranks = psc_rankset_create();

    psc_rankset_add_encoded(ranks, part->ranks.data, part->ranks.len);
    return psc_rankset_overlaps(ranks, summary->ranks[PSC_RANKS_SEEN]);
}

static bool has_witness(const struct psc_branch *branch)
{
    for (guint i = 0; i < branch->children->len; i++) {
        const struct child *child = branch->children->pdata[i];
        if (child->summary && (child->channel || child->stage >= PSC__STAGE__FINAL))
            return true;
    }
    return false;
}

static void add_child(struct psc_summary *summary, const struct child *child)
{
    Psc__Summary part = *child->summary->status->summary;

    if (!child->channel && child->stage < PSC__STAGE__FINAL) {
        part.lost_ranks = part.ranks;
        /* Whether the job hangs is for those to say who are left, as long as any is. */
        if (has_witness(child->branch))
            part.quiet_ns = INFINITY;
    }
    if (!child->heir || !is_spoken_for(summary, &part))
        psc_summary_add(summary, &part);
}

double psc_branch_quiet_ns(const struct psc_branch *branch)
{
    double quiet_ns = G_MAXDOUBLE;

    for (guint i = 0; i < branch->children->len; i++) {
        const struct child *child = branch->children->pdata[i];
        if (child->summary)
            quiet_ns = MIN(quiet_ns, child->summary->status->summary->quiet_ns);
    }
    return quiet_ns;
}

/* An heir always comes after its failed parent among the children. */
struct psc_summary *psc_branch_summary(const struct psc_branch *branch)
{
    struct psc_summary *summary = psc_summary_create();

    summary->job_size = branch->job_size;
    for (guint i = 0; i < branch->children->len; i++) {
        const struct child *child = branch->children->pdata[i];
        if (child->summary)
            add_child(summary, child);
    }
    return summary;
}

struct psc_branch *psc_branch_create(struct event_base *base, bool is_root, int job_size,
                                     const struct psc_branch_handlers *handlers, void *context)
{
    struct psc_branch *branch = g_new(struct psc_branch, 1);

    *branch = (struct psc_branch){.base = base,
                                  .is_root = is_root,
                                  .job_size = job_size,
                                  .handlers = handlers,
                                  .context = context,
                                  .children = g_ptr_array_new_with_free_func(destroy_child),
                                  .flush = evtimer_new(base, on_flush, branch),
                                  .give_up = evtimer_new(base, on_give_up, branch)};
    return branch;
}

void psc_branch_destroy(struct psc_branch *branch)
{
    if (!branch)
        return;
    g_ptr_array_unref(branch->children);
    psc_gatherings_destroy(branch->gatherings);
    event_free(branch->flush);
    event_free(branch->give_up);
    g_free(branch);
}
