#include "agents/leaf/history.h"

enum {
    MAX_MOMENTS = 1 << 15,
    MAX_EVENTS = 1 << 15,
    MAX_MET = 4096,
};

/* One call can have several records for the same rank. */
struct meeting {
    int64_t last, before;
};

void psc_history_init(struct psc_history *history)
{
    *history = (struct psc_history){.moments = g_array_new(false, false, sizeof(struct psc_moment)),
                                    .events = g_array_new(false, false, sizeof(struct psc_event)),
                                    .sampled_since = INT64_MAX,
                                    .met = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void psc_history_clear(struct psc_history *history)
{
    g_array_unref(history->moments);
    g_array_unref(history->events);
    g_hash_table_unref(history->met);
}

/* Each thread's samples are paired, so that all keep their time. */
static void thin_out(GArray *array)
{
    struct psc_moment *moments = (void *)array->data;
    struct psc_moment *single[PSC_MAX_TEAM] = {0};
    guint kept = 0;

    for (guint i = 0; i < array->len; i++) {
        struct psc_moment **partner = &single[moments[i].thread % PSC_MAX_TEAM];
        if (i < array->len / 2 && *partner) {
            (*partner)->seconds += moments[i].seconds;
            *partner = NULL;
        } else {
            moments[kept] = moments[i];
            *partner = &moments[kept++];
        }
    }
    g_array_set_size(array, kept);
}

void psc_history_add_moment(struct psc_history *history, struct psc_moment moment)
{
    if (history->moments->len >= MAX_MOMENTS)
        thin_out(history->moments);
    g_array_insert_val(history->moments, psc_history_moment_at(history, moment.time + 1), moment);
}

void psc_history_add_event(struct psc_history *history, struct psc_event event)
{
    GArray *events = history->events;
    struct psc_event *last =
        events->len ? &g_array_index(events, struct psc_event, events->len - 1) : NULL;

    if (last && last->enter == event.enter) {
        last->exit = MAX(last->exit, event.exit);
        last->peer = last->peer == event.peer ? event.peer : -1;
        return;
    }
    /* Even the same call, read in two rounds, has times that differ by the clock's calibration. */
    if (last && event.exit < last->exit)
        return;
    event.enter = last ? MAX(event.enter, last->exit) : event.enter;
    if (last && events->len == MAX_EVENTS) {
        history->events_since = g_array_index(events, struct psc_event, MAX_EVENTS / 2).enter;
        g_array_remove_range(events, 0, MAX_EVENTS / 2);
    }
    g_array_append_val(events, event);
}

int64_t psc_history_last_met(const struct psc_history *history, int rank)
{
    const struct meeting *met = g_hash_table_lookup(history->met, GINT_TO_POINTER(rank));

    return MAX(met ? met->last : 0, history->met_all);
}

int64_t psc_history_met_before(struct psc_history *history, int rank, int64_t exit)
{
    struct meeting *met = g_hash_table_lookup(history->met, GINT_TO_POINTER(rank));

    if (!met && g_hash_table_size(history->met) < MAX_MET)
        g_hash_table_insert(history->met, GINT_TO_POINTER(rank), met = g_new0(struct meeting, 1));
    if (met && exit > met->last)
        *met = (struct meeting){exit, met->last};
    return MAX(met ? met->before : 0, history->met_all);
}

/* Each element has a time at this offset. */
static guint first_after(GArray *array, size_t offset, int64_t time)
{
    size_t size = g_array_get_element_size(array);
    guint low = 0;

    for (guint high = array->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (G_STRUCT_MEMBER(int64_t, array->data, middle * size + offset) > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

guint psc_history_moment_at(const struct psc_history *history, int64_t time)
{
    return first_after(history->moments, offsetof(struct psc_moment, time), time - 1);
}

guint psc_history_event_at(const struct psc_history *history, int64_t time)
{
    return first_after(history->events, offsetof(struct psc_event, exit), time);
}
