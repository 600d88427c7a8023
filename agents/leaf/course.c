#include "agents/leaf/course.h"

#include "agents/leaf/rank.h"

#include <math.h>

enum {
    MAX_POINTS = 128
};
static const double negligible_share = 0.002;

/* The cost so far, and the part of it that is waiting for ranks. */
struct point {
    float time, all, waits;
};

static void skip_delay(const struct psc_rank *rank, struct psc_profile *profile)
{
    double *values = profile->site.metrics.value;
    double whole = values[profile->cost];

    if (rank->scope.resumed == rank->now && !profile->baseline)
        profile->baseline = g_memdup2(values, sizeof *profile->baseline);
    if (!rank->scope.resumed || !profile->baseline)
        return;
    for (int metric = 0; metric < PSC_METRIC_COUNT; metric++)
        values[metric] = fmax(0, values[metric] - profile->baseline->value[metric]);
    for (guint i = 0; profile->lost && whole > 0 && i < profile->lost->len; i++)
        g_array_index(profile->lost, double, i) *= values[profile->cost] / whole;
}

/* Keeps the points evenly spaced, though experiments are not. */
static void thin_out(GArray *course)
{
    struct point *points = (void *)course->data;
    float step = points[course->len - 1].time / (MAX_POINTS / 2.0F);
    guint kept = 1;

    for (guint i = 1; i < course->len; i++)
        if (points[i].time - points[kept - 1].time > step || i + 1 == course->len)
            points[kept++] = points[i];
    g_array_set_size(course, kept);
}

void psc_course_note(const struct psc_rank *rank, struct psc_profile *profile)
{
    skip_delay(rank, profile);
    const double *values = profile->site.metrics.value;
    struct point point = {(float)psc_rank_life(rank), (float)values[profile->cost], 0};

    if (!profile->course && point.all < negligible_share * point.time)
        return;
    if (!profile->course) {
        int64_t before = MAX(rank->observed, rank->joined) - rank->started;
        profile->course = g_array_new(false, false, sizeof point);
        g_array_append_vals(profile->course, &(struct point){.time = (float)before / 1e9F}, 1);
    }
    for (int metric = 0; metric < PSC_METRIC_COUNT; metric++)
        point.waits += psc_is_wait(metric) ? (float)values[metric] : 0;
    g_array_append_val(profile->course, point);
    if (profile->course->len == MAX_POINTS)
        thin_out(profile->course);
}

static double value_of(const struct point *point, enum psc_metric cost)
{
    if (psc_is_wait(cost))
        return point->waits;
    return cost == PSC_METRIC_MPI_TIME ? point->all : point->all - point->waits;
}

/* The last point stands for the end of the life. */
static double value_at(const GArray *course, enum psc_metric cost, double time)
{
    const struct point *points = (const void *)course->data;
    guint next = 0;

    while (next + 1 < course->len && points[next].time < time)
        next++;
    if (!next || points[next].time <= time)
        return value_of(&points[next], cost);
    double part = (time - points[next - 1].time) / (points[next].time - points[next - 1].time);
    return (1 - part) * value_of(&points[next - 1], cost) + part * value_of(&points[next], cost);
}

void psc_course_add(const struct psc_profile *profile, enum psc_metric cost, double life,
                    double *bins)
{
    if (!profile->course)
        return;
    double whole = value_at(profile->course, cost, INFINITY);
    double reached = 0;

    for (int bin = 0; whole > 0 && bin < PSC_COURSE_BINS; bin++) {
        double time = bin + 1 < PSC_COURSE_BINS ? life * (bin + 1) / PSC_COURSE_BINS : INFINITY;
        double value = CLAMP(value_at(profile->course, cost, time), reached, whole);
        bins[bin] +=
            round((value - reached) / whole * profile->site.metrics.value[cost] * PSC_BILLION);
        reached = value;
    }
}
