#include "agents/leaf/matcher.h"

#include "agents/events.h"

enum {
    MAX_PENDING = 1 << 18,
    CLOCK_SLACK_NS = 1000,
};

/* A partner logs its mark when its own call returns, which can be long after ours did. It is worth
 * waiting for that only if our call was long. */
static const int64_t patience = 3 * PSC_SECOND;
static const int64_t long_patience = 600 * PSC_SECOND;
static const int64_t very_long_call = 10 * PSC_MS;

static const enum psc_metric metric_of[PSC_PARTNERS] = {
    [PSC_PARTNER_SENDER] = PSC_METRIC_LATE_SENDER,
    [PSC_PARTNER_RECEIVER] = PSC_METRIC_LATE_RECEIVER,
    [PSC_PARTNER_EPOCH] = PSC_METRIC_RMA_WAIT,
    [PSC_PARTNER_ROOT] = PSC_METRIC_LATE_ROOT,
    [PSC_PARTNER_CONTRIBUTORS] = PSC_METRIC_LATE_AT_ROOT,
    [PSC_PARTNER_TAKERS] = PSC_METRIC_LATE_RECEIVER,
    [PSC_PARTNER_ALL] = PSC_METRIC_WAIT_NXN,
    [PSC_PARTNER_BARRIER] = PSC_METRIC_WAIT_BARRIER,
    [PSC_PARTNER_LOWER] = PSC_METRIC_WAIT_SCAN,
    [PSC_PARTNER_FENCE] = PSC_METRIC_RMA_WAIT,
    [PSC_PARTNER_FILE] = PSC_METRIC_IO_TIME,
    [PSC_PARTNER_TARGET] = PSC_METRIC_RMA_WAIT,
};

/* The waits that came between two settlings. */
struct batch {
    GArray *waits;
    uint64_t rounds; /* that it has seen */
};

struct psc_matcher {
    const struct psc_marks *marks;
    struct psc_gatherings *gatherings;
    GArray *fresh;
    GArray *batches; /* oldest first */
    size_t pending;
    psc_match_handler *handler; /* may be NULL */
    void *context;
};

/* Until when a call waited, and for whom. */
struct lateness {
    int64_t until, error;
    int rank; /* -1 for none */
    enum psc_metric metric;
    const struct psc_wait *wait;
    int64_t met;
};

struct findings {
    struct lateness data;     /* the last to give what the call needs */
    struct lateness receiver; /* the last to take what it sends */
    struct lateness device;   /* a file or a window, which takes the rest */
    bool awaiting;            /* a mark may still come */
    bool unknown;             /* the rest of the call may be a wait too */
};

static GArray *create_waits(void)
{
    return g_array_new(false, false, sizeof(struct psc_wait));
}

static void clear_batch(gpointer batch)
{
    g_array_unref(((struct batch *)batch)->waits);
}

struct psc_matcher *psc_matcher_create(const struct psc_marks *marks,
                                       struct psc_gatherings *gatherings)
{
    struct psc_matcher *matcher = g_new0(struct psc_matcher, 1);

    matcher->marks = marks;
    matcher->gatherings = gatherings;
    matcher->fresh = create_waits();
    matcher->batches = g_array_new(false, false, sizeof(struct batch));
    g_array_set_clear_func(matcher->batches, clear_batch);
    return matcher;
}

void psc_matcher_destroy(struct psc_matcher *matcher)
{
    if (!matcher)
        return;
    g_array_unref(matcher->fresh);
    g_array_unref(matcher->batches);
    g_free(matcher);
}

void psc_matcher_listen(struct psc_matcher *matcher, psc_match_handler *handler, void *context)
{
    matcher->handler = handler;
    matcher->context = context;
}

void psc_matcher_add_wait(struct psc_matcher *matcher, const struct psc_wait *wait)
{
    g_array_append_vals(matcher->fresh, wait, 1);
}

static void consider(struct findings *found, const struct psc_wait *wait, struct psc_mark mark,
                     uint32_t rank)
{
    bool receiver = wait->partner == PSC_PARTNER_RECEIVER || wait->partner == PSC_PARTNER_TAKERS;
    struct lateness *latest = receiver ? &found->receiver : &found->data;

    /* The call ended without this partner. A quick send may. A slow one was held up by another
     * member or by full buffers, and of any other call we learn nothing. */
    if (mark.time > wait->exit + mark.error + CLOCK_SLACK_NS) {
        found->unknown |= !receiver || wait->flags & PSC_RECORD_LONG;
        return;
    }
    int64_t time = MIN(mark.time, wait->exit);
    int64_t met = mark.apart > 0 ? MAX(wait->met, mark.time - mark.apart) : wait->met;
    if (time > latest->until)
        *latest =
            (struct lateness){time, mark.error, (int)rank, metric_of[wait->partner], wait, met};
}

static void look_up(struct psc_matcher *matcher, const struct psc_wait *wait,
                    struct findings *found)
{
    if (wait->partner >= PSC_PARTNER_FILE) {
        found->device = (struct lateness){wait->exit, 0, -1, metric_of[wait->partner], wait, 0};
    } else if (psc_is_collective(wait->partner)) {
        const struct psc_gathering *gathering = psc_gatherings_ask(matcher->gatherings, wait->id);
        const struct psc_arrival *latest = psc_gathering_latest(gathering, wait->peer);
        const struct psc_arrival *root = psc_gathering_latest(gathering, 0);
        found->awaiting |= wait->partner == PSC_PARTNER_ROOT ? !root : !gathering->decided;
        if (latest)
            consider(found, wait,
                     (struct psc_mark){.time = latest->time, .error = gathering->error},
                     latest->rank);
        if (root && wait->partner == PSC_PARTNER_TAKERS)
            consider(found, wait, (struct psc_mark){.time = root->time, .error = gathering->error},
                     root->rank);
    } else {
        struct psc_mark mark;
        if (wait->flags & PSC_RECORD_LONG)
            psc_rankset_add(wait->tally->partners, (int)wait->peer);
        if (psc_marks_find(matcher->marks, wait->id, &mark))
            consider(found, wait, mark, wait->peer);
        else
            found->awaiting = true;
    }
}

/* How many calls this one stands for. */
static double weight_of(const struct psc_wait *call)
{
    return call->flags & PSC_RECORD_LONG
               ? 1
               : 2 << (PSC_SAMPLE_BITS + (call->flags >> PSC_RECORD_RARITY_SHIFT));
}

static double weighted_seconds(const struct psc_wait *call, int64_t ns)
{
    return weight_of(call) * (double)ns / PSC_SECOND;
}

/* Counts the wait from `since` on, so that no moment counts twice. Returns where it ends. */
static int64_t count_wait(const struct psc_matcher *matcher, const struct psc_wait *call,
                          const struct lateness *late, int64_t since)
{
    bool is_long = call->flags & PSC_RECORD_LONG;
    struct psc_metrics *found = &call->tally->strata[is_long].found;
    double seconds = weighted_seconds(call, late->until - since);

    if (seconds <= 0)
        return since;
    found->value[late->metric] += seconds;
    found->value[PSC_METRIC_WAIT_ERROR] += MIN(weighted_seconds(call, late->error), seconds);
    if (late->rank >= 0)
        psc_blames_add(call->tally->blames, (struct psc_blame){late->metric, late->rank, seconds});
    if (late->rank >= 0 && matcher->handler)
        matcher->handler(&(struct psc_match){late->wait, late->metric, late->rank, late->met, since,
                                             late->until, weight_of(call)},
                         matcher->context);
    return late->until;
}

static void count_call(const struct psc_matcher *matcher, const struct psc_wait *call,
                       const struct findings *found)
{
    struct psc_examined *examined = &call->tally->strata[(call->flags & PSC_RECORD_LONG) != 0];
    int64_t until = count_wait(matcher, call, &found->data, call->enter);

    until = count_wait(matcher, call, &found->receiver, until);
    until = count_wait(matcher, call, &found->device, until);
    examined->found.value[PSC_METRIC_WAITS] += until > call->enter ? weight_of(call) : 0;
    if (found->awaiting || found->unknown || call->flags & PSC_RECORD_PARTIAL) {
        examined->found.value[PSC_METRIC_UNCLASSIFIED] +=
            weighted_seconds(call, call->exit - until);
        until = call->exit;
    }
    unsigned group = call->flags >> PSC_RECORD_SIZE_SHIFT & (PSC_SIZE_GROUPS - 1);
    if (group == PSC_SIZE_SMALL && call->exit - until > PSC_SLOWEST_LATENCY_NS)
        until = call->exit;
    examined->calls++;
    examined->weights += weight_of(call);
    examined->squared_weights += weight_of(call) * weight_of(call);
    examined->seconds += weighted_seconds(call, call->exit - call->enter);
    examined->explained[group] += weighted_seconds(call, until - call->enter);
}

static bool has_patience(const struct psc_wait *call, int64_t now)
{
    return now - call->exit <
           (call->exit - call->enter < very_long_call ? patience : long_patience);
}

/* Keeps the calls that are worth another try. */
static void settle_waits(struct psc_matcher *matcher, GArray *array, int64_t now, bool last)
{
    struct psc_wait *waits = (void *)array->data;
    guint kept = 0;

    for (guint first = 0, end = 0; first < array->len; first = end) {
        const struct lateness none = {.until = waits[first].enter};
        struct findings found = {none, none, none, false, false};
        do
            look_up(matcher, &waits[end], &found);
        while (waits[end++].flags & PSC_RECORD_MORE && end < array->len);
        if (found.awaiting && !last && has_patience(&waits[first], now)) {
            memmove(&waits[kept], &waits[first], (end - first) * sizeof *waits);
            kept += end - first;
        } else {
            count_call(matcher, &waits[first], &found);
        }
    }
    g_array_set_size(array, kept);
}

/* Marks that have not come in many rounds mostly never do, so old batches are tried less often. */
static bool is_due(uint64_t rounds)
{
    return rounds < 4 || (rounds < 64 ? (rounds & (rounds - 1)) == 0 : rounds % 64 == 0);
}

void psc_matcher_settle(struct psc_matcher *matcher, int64_t now, bool last)
{
    for (guint i = 0; i < matcher->batches->len;) {
        struct batch *batch = &g_array_index(matcher->batches, struct batch, i);
        bool force = last || matcher->pending > MAX_PENDING;
        if (is_due(++batch->rounds) || force) {
            matcher->pending -= batch->waits->len;
            settle_waits(matcher, batch->waits, now, force);
            matcher->pending += batch->waits->len;
        }
        if (batch->waits->len == 0)
            g_array_remove_index(matcher->batches, i);
        else
            i++;
    }
    settle_waits(matcher, matcher->fresh, now, last);
    if (matcher->fresh->len == 0)
        return;
    g_array_append_vals(matcher->batches, &(struct batch){.waits = g_array_copy(matcher->fresh)},
                        1);
    matcher->pending += matcher->fresh->len;
    g_array_set_size(matcher->fresh, 0);
}
