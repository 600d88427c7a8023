#include "agents/leaf/loop.h"

#include "agents/leaf/constructs.h"
#include "agents/leaf/segment.h"

#include <math.h>

enum {
    FEWEST_ITERATIONS = 3,
    MAX_VOTERS = 64,
    MAX_GAPS = 256,
    MOST_INNER_ITERATIONS = 4,
    FEWEST_OUTER_FUNCTIONS = 3,
};

/* Parts of the longest span of a beat, and of the rank's life. */
static const double least_span = 0.5, least_loop = 0.1;

/* A site as something that may recur. */
struct beat {
    const struct psc_profile *profile;
    double count;
    int64_t first, last;
};

static void add_to(struct beat *beat, double count, int64_t first, int64_t last)
{
    if (count <= 0)
        return;
    beat->first = beat->count > 0 ? MIN(beat->first, first) : first;
    beat->last = beat->count > 0 ? MAX(beat->last, last) : last;
    beat->count += count;
}

static struct beat beat_of(struct psc_rank *rank, const struct psc_profile *profile)
{
    struct beat beat = {.profile = profile};
    struct psc_construct construct;

    for (guint i = 0; i < profile->slots->len; i++) {
        guint index = g_array_index(profile->slots, guint, i);
        if (profile->cost == PSC_METRIC_MPI_TIME) {
            struct psc_counters counters = psc_rank_counters(rank, index);
            add_to(&beat, counters.count - counters.failed_polls, counters.first, counters.last);
        } else if (psc_segment_construct(rank->segment, index, &construct) &&
                   construct.leader == psc_rank_main_thread(rank)) {
            add_to(&beat, (double)construct.count, psc_ticks_to_time(rank->scale, construct.first),
                   psc_ticks_to_time(rank->scale, construct.last));
        }
    }
    return beat;
}

/* As if it went on for one more period. */
static double span_of(const struct beat *beat)
{
    return beat->count < FEWEST_ITERATIONS
               ? 0
               : (double)(beat->last - beat->first) * beat->count / (beat->count - 1);
}

static int wider_first(gconstpointer left, gconstpointer right)
{
    return (span_of(left) < span_of(right)) - (span_of(left) > span_of(right));
}

static int longer_first(const void *left, const void *right)
{
    return (*(const double *)left < *(const double *)right) -
           (*(const double *)left > *(const double *)right);
}

/* A site can be met several times in a row, once for each neighbour. Where the history has all its
 * recent calls, the long gaps between them tell. */
static double calls_in_a_row(struct psc_rank *rank, const struct beat *beat)
{
    const GArray *events = rank->history.events;
    double gaps[MAX_GAPS];
    double all = 0;
    int64_t later = 0;
    int count = 0;

    for (guint i = events->len; i-- > 0 && count < MAX_GAPS && events->len - i < 16 * MAX_GAPS;) {
        const struct psc_event *event = &g_array_index(events, struct psc_event, i);
        if (psc_rank_slot_profile(rank, event->slot) != beat->profile)
            continue;
        if (later)
            all += gaps[count++] = (double)(later - event->exit);
        later = event->enter;
    }
    if (count < FEWEST_ITERATIONS || all / count > 3 * span_of(beat) / beat->count)
        return 1;
    qsort(gaps, (size_t)count, sizeof *gaps, longer_first);
    /* The long ones are set off from the rest by a wide margin. */
    for (int longs = 2; 2 * longs <= count + 1; longs++) {
        double ratio = round((count + 1.0) / (longs + 0.5));
        if (gaps[longs - 1] > 8 * gaps[longs] && gaps[longs - 1] > gaps[0] / 8 &&
            fabs(count - ratio * longs) <= ratio)
            return ratio;
    }
    return 1;
}

static bool only_posts(const struct beat *beat)
{
    const char *call = beat->profile->site.place->call;

    return g_str_has_prefix(call, "MPI_I") || g_str_has_prefix(call, "MPI_Start") ||
           g_str_has_prefix(call, "MPI_Put") || g_str_has_prefix(call, "MPI_Get");
}

/* A function has a vote for each time that it is met, which its sites share. So work that is done
 * now and then, such as output, loses even if it has many sites. */
static double weight_of(const struct beat *voters, guint count, guint index)
{
    const struct beat *voter = &voters[index];
    double sites = 0;

    for (guint i = 0; i < count; i++)
        sites += voters[i].profile->site.function == voter->profile->site.function;
    return voter->count / sites * (only_posts(voter) ? 0.01 : 1);
}

static int functions_at(const struct beat *voters, guint count, double times)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < count; i++)
        if (voters[i].count == times)
            g_hash_table_add(functions, (gpointer)voters[i].profile->site.function);
    return (int)g_hash_table_size(functions);
}

/* The count that the widest beats agree on. One that is met a few times for each of another's
 * agrees with it; many times only if more functions have the lower count, which is then no mere
 * output. */
static struct beat elect(struct psc_rank *rank, const GArray *beats)
{
    struct beat voters[MAX_VOTERS];
    const struct beat *all = (const void *)beats->data;
    int functions[MAX_VOTERS];
    struct beat winner = {0};
    double most = 0;
    guint count = 0;

    for (; count < MIN(beats->len, MAX_VOTERS) && span_of(&all[count]) > least_span * span_of(all);
         count++) {
        voters[count] = all[count];
        voters[count].count = round(all[count].count / calls_in_a_row(rank, &all[count]));
    }
    for (guint i = 0; i < count; i++)
        functions[i] = functions_at(voters, count, voters[i].count);
    for (guint i = 0; i < count; i++) {
        struct beat party = voters[i];
        double votes = 0;
        for (guint j = 0; j < count; j++) {
            double times = round(voters[j].count / party.count);
            if (times < 1 ||
                (times > MOST_INNER_ITERATIONS &&
                 (functions[i] < FEWEST_OUTER_FUNCTIONS || functions[i] <= functions[j])) ||
                fabs(voters[j].count - times * party.count) > (times > 1 ? 0 : 0.02 * party.count))
                continue;
            votes +=
                weight_of(voters, count, j) * (voters[j].count == times * party.count ? 1 : 0.9);
            party.first = MIN(party.first, voters[j].first);
            party.last = MAX(party.last, voters[j].last);
        }
        if (party.count >= FEWEST_ITERATIONS && votes > most) {
            winner = party;
            most = votes;
        }
    }
    return winner;
}

/* The calls of n iterations span only n - 1 periods. The last one is given to the computation
 * before the first call or after the last, as far as other calls leave room. */
static struct psc_loop extend(const struct psc_rank *rank, const GArray *beats, struct beat beat)
{
    int64_t period = (int64_t)((double)(beat.last - beat.first) / MAX(1, beat.count - 1));
    int64_t earliest = rank->started;
    int64_t latest = rank->now;

    for (guint i = 0; i < beats->len; i++) {
        const struct beat *other = &g_array_index(beats, struct beat, i);
        if (other->last < beat.first)
            earliest = MAX(earliest, other->last + 1);
        if (other->first > beat.last)
            latest = MIN(latest, other->first - 1);
    }
    int64_t before = CLAMP(beat.first - earliest, 0, period);
    return (struct psc_loop){beat.first - before,
                             beat.last + CLAMP(latest - beat.last, 0, period - before),
                             (int64_t)fmin(beat.count, 0x1p62)};
}

/* The original names a file by a number, which means nothing here. */
static bool is_at(const struct psc_place *place, const char *position)
{
    const char *colon = strrchr(position, ':');

    if (!colon || !place->file || g_ascii_strtoull(colon + 1, NULL, 10) != place->line)
        return false;
    g_autofree char *file = g_strdup_printf("/%.*s", (int)(colon - position), position);
    return !file[1 + strspn(file + 1, G_CSET_DIGITS)] || g_str_has_suffix(place->file, file) ||
           g_str_equal(place->file, file + 1);
}

struct psc_loop psc_loop_find(struct psc_rank *rank, const char *position)
{
    g_autoptr(GArray) beats = g_array_new(false, false, sizeof(struct beat));
    struct beat chosen = {0};

    for (guint i = 0; i < rank->profiles->len; i++) {
        const struct psc_profile *profile = rank->profiles->pdata[i];
        bool is_wanted = position && is_at(profile->site.place, position);
        if (profile->cost != PSC_METRIC_MPI_TIME && profile->cost != PSC_METRIC_OMP_OVERHEAD &&
            !is_wanted)
            continue;
        struct beat beat = beat_of(rank, profile);
        if (beat.count > 0)
            g_array_append_val(beats, beat);
        if (is_wanted && beat.count > chosen.count)
            chosen = beat;
    }
    if (!position && beats->len) {
        g_array_sort(beats, wider_first);
        chosen = elect(rank, beats);
        if (span_of(&chosen) < least_loop * (double)(rank->now - rank->joined))
            chosen.count = 0;
    }
    return chosen.count > 0 ? extend(rank, beats, chosen) : (struct psc_loop){0};
}
