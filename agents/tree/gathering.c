#include "agents/tree/gathering.h"

#include "agents/tree/arena.h"
#include "common/clock.h"

enum {
    CAPACITY = 32768,
    MAX_ARRIVALS = 32,
};

struct psc_gatherings {
    GHashTable *by_id;
    struct psc_gathering *ring; /* in the order of their making */
    uint64_t made;
    GPtrArray *changed;
    GPtrArray *given_up;
};

struct psc_gatherings *psc_gatherings_create(void)
{
    struct psc_gatherings *table = g_new0(struct psc_gatherings, 1);

    table->by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    table->ring = g_new0(struct psc_gathering, CAPACITY);
    table->changed = g_ptr_array_new();
    table->given_up = g_ptr_array_new();
    return table;
}

static void free_arrivals(struct psc_gathering *gathering)
{
    if (gathering->arrivals != &gathering->only_arrival)
        g_free(gathering->arrivals);
}

void psc_gatherings_destroy(struct psc_gatherings *table)
{
    if (!table)
        return;
    for (uint64_t i = 0; i < MIN(table->made, CAPACITY); i++)
        free_arrivals(&table->ring[i]);
    g_hash_table_unref(table->by_id);
    g_free(table->ring);
    g_ptr_array_unref(table->changed);
    g_ptr_array_unref(table->given_up);
    g_free(table);
}

static bool has_all(const struct psc_gathering *gathering)
{
    return gathering->members > 0 && gathering->count >= gathering->members;
}

static void note_change(struct psc_gatherings *table, struct psc_gathering *gathering)
{
    gathering->decided |= has_all(gathering);
    if (!gathering->queued)
        g_ptr_array_add(table->changed, gathering);
    gathering->queued = true;
}

static struct psc_gathering *find(struct psc_gatherings *table, uint64_t id)
{
    struct psc_gathering *gathering = g_hash_table_lookup(table->by_id, &id);

    if (gathering)
        return gathering;
    gathering = &table->ring[table->made % CAPACITY];
    if (table->made++ >= CAPACITY) {
        g_hash_table_remove(table->by_id, gathering);
        free_arrivals(gathering);
    }
    *gathering = (struct psc_gathering){.id = id,
                                        .arrivals = &gathering->only_arrival,
                                        .unsent = true,
                                        .queued = gathering->queued};
    g_hash_table_add(table->by_id, gathering);
    note_change(table, gathering);
    return gathering;
}

const struct psc_arrival *psc_gathering_latest(const struct psc_gathering *gathering,
                                               uint32_t position)
{
    uint32_t below = gathering->arrival_count;

    while (below > 0 && gathering->arrivals[below - 1].position > position)
        below--;
    return below > 0 ? &gathering->arrivals[below - 1] : NULL;
}

/* Drops the arrival that is least later than the one before it, but never the latest. */
static uint32_t thin_out(struct psc_arrival *arrivals, uint32_t count)
{
    uint32_t least = 1;

    for (uint32_t i = 2; i + 1 < count; i++)
        if (arrivals[i].time - arrivals[i - 1].time <
            arrivals[least].time - arrivals[least - 1].time)
            least = i;
    memmove(&arrivals[least], &arrivals[least + 1], (count - least - 1) * sizeof *arrivals);
    return count - 1;
}

static void add_arrival(struct psc_gathering *gathering, struct psc_arrival arrival)
{
    const struct psc_arrival *rival = psc_gathering_latest(gathering, arrival.position);
    struct psc_arrival kept[MAX_ARRIVALS + 1];
    uint32_t count = 0;
    uint32_t i = 0;

    if (rival && rival->time >= arrival.time)
        return;
    for (; i < gathering->arrival_count && gathering->arrivals[i].position < arrival.position; i++)
        kept[count++] = gathering->arrivals[i];
    kept[count++] = arrival;
    for (; i < gathering->arrival_count; i++)
        if (gathering->arrivals[i].time > arrival.time)
            kept[count++] = gathering->arrivals[i];
    if (count > MAX_ARRIVALS)
        count = thin_out(kept, count);
    if (count > 1 && gathering->arrivals == &gathering->only_arrival)
        gathering->arrivals = g_new(struct psc_arrival, MAX_ARRIVALS);
    memcpy(gathering->arrivals, kept, count * sizeof *kept);
    gathering->arrival_count = count;
}

static void add_members(struct psc_gathering *gathering, uint32_t members, uint32_t count)
{
    gathering->members = MAX(gathering->members, members);
    gathering->count += count;
    gathering->unsent_count += count;
    gathering->unsent |= count > 0;
}

void psc_gatherings_enter(struct psc_gatherings *table, uint64_t id, uint32_t members,
                          const struct psc_arrival *arrival)
{
    struct psc_gathering *gathering = find(table, id);

    add_members(gathering, members, 1);
    if (arrival)
        add_arrival(gathering, *arrival);
    note_change(table, gathering);
}

const struct psc_gathering *psc_gatherings_ask(struct psc_gatherings *table, uint64_t id)
{
    return find(table, id);
}

static void add_arrivals(struct psc_gathering *gathering, const Psc__Gathering *message,
                         struct psc_time_shift shift)
{
    for (size_t i = 0; i < message->n_arrivals; i++) {
        const Psc__Arrival *arrival = message->arrivals[i];
        if (arrival->rank < PSC_MAX_RANKS)
            add_arrival(gathering,
                        (struct psc_arrival){arrival->position, arrival->rank,
                                             psc_sane_time(arrival->time) - shift.offset});
    }
    gathering->error = MAX(gathering->error, psc_sane_time(message->error) + shift.error);
}

void psc_gatherings_from_child(struct psc_gatherings *table, const Psc__Gatherings *message,
                               uint64_t child_bit)
{
    int64_t now = psc_now_ns();

    for (size_t i = 0; i < message->n_items; i++) {
        const Psc__Gathering *item = message->items[i];
        struct psc_gathering *gathering = find(table, item->id);
        add_members(gathering, item->members, item->count);
        add_arrivals(gathering, item, (struct psc_time_shift){0});
        if (!item->decided)
            gathering->askers |= child_bit;
        gathering->heard = now;
        note_change(table, gathering);
    }
}

void psc_gatherings_from_parent(struct psc_gatherings *table, const Psc__Gatherings *message,
                                struct psc_time_shift shift)
{
    for (size_t i = 0; i < message->n_items; i++) {
        const Psc__Gathering *item = message->items[i];
        struct psc_gathering *gathering = g_hash_table_lookup(table->by_id, &item->id);
        if (!gathering || gathering->decided)
            continue;
        add_arrivals(gathering, item, shift);
        gathering->decided = item->decided;
        if (item->decided)
            note_change(table, gathering);
        else if (gathering->askers)
            g_ptr_array_add(table->given_up, gathering);
    }
}

void psc_gatherings_give_up(struct psc_gatherings *table, int64_t time)
{
    for (uint64_t i = 0; i < MIN(table->made, CAPACITY); i++) {
        struct psc_gathering *gathering = &table->ring[i];
        if (!gathering->decided && gathering->heard && gathering->heard <= time) {
            gathering->heard = 0;
            g_ptr_array_add(table->given_up, gathering);
        }
    }
}

static Psc__Gathering *pack(const struct psc_gathering *gathering, struct psc_time_shift shift,
                            GPtrArray *arena)
{
    Psc__Gathering *message = psc_arena_message(arena, &psc__gathering__descriptor);

    message->id = gathering->id;
    message->members = gathering->members;
    message->count = gathering->unsent_count;
    message->decided = gathering->decided;
    message->error = MAX(gathering->error, shift.error);
    message->arrivals = psc_arena_list(arena, gathering->arrival_count);
    for (uint32_t i = 0; i < gathering->arrival_count; i++) {
        Psc__Arrival *arrival = psc_arena_message(arena, &psc__arrival__descriptor);
        arrival->position = gathering->arrivals[i].position;
        arrival->rank = gathering->arrivals[i].rank;
        arrival->time = gathering->arrivals[i].time + shift.offset;
        message->arrivals[message->n_arrivals++] = arrival;
    }
    return message;
}

static void answer(const struct psc_gathering *gathering, GPtrArray *arena, GArray *down)
{
    if (down && gathering->askers)
        g_array_append_vals(
            down,
            &(struct psc_answer){gathering->askers,
                                 pack(gathering, (struct psc_time_shift){0}, arena)},
            1);
}

void psc_gatherings_collect(struct psc_gatherings *table, struct psc_time_shift shift,
                            GPtrArray *arena, GPtrArray *up, GArray *down)
{
    for (guint i = 0; i < table->given_up->len; i++)
        answer(table->given_up->pdata[i], arena, down);
    g_ptr_array_set_size(table->given_up, 0);

    for (guint i = 0; i < table->changed->len; i++) {
        struct psc_gathering *gathering = table->changed->pdata[i];
        if (up && gathering->unsent && !has_all(gathering))
            g_ptr_array_add(up, pack(gathering, shift, arena));
        if (gathering->decided) {
            answer(gathering, arena, down);
            gathering->askers = 0;
        }
        gathering->unsent = gathering->queued = false;
        gathering->unsent_count = 0;
    }
    g_ptr_array_set_size(table->changed, 0);
}
