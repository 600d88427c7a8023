#include "report/classes.h"

#include "report/axes.h"
#include "report/kmeans.h"

#include <math.h>

/* Once the points have this many coordinates, further findings are left out. */
enum {
    MAX_COORDINATES = 1 << 23
};

/* Severities differ by noise up to so many points of percent, or this share of the larger. */
static const double noise_points = 5;
static const double noise_share = 0.25;
/* Periscope's reports do not state theirs. */
static const double usual_threshold = 5;
/* Keeps squares within a float, whatever a file says. */
static const double highest_severity = 1e6;

/* How a point of one more dimension came from one that had that many. */
struct step {
    guint parent;
    float severity;
    bool holds;
};

/* Ranks that are on the same level of every axis so far are one point. */
struct space {
    struct psc_rankset *ranks;
    double threshold;
    guint *point_of; /* by rank */
    guint points, dimensions;
    const struct psc_axis *axes[PSC_MAX_DIMENSIONS];
    GArray *steps[PSC_MAX_DIMENSIONS]; /* struct step, by point */
};

static bool is_noise(double lowest, double highest)
{
    return highest - lowest <= fmax(noise_points, noise_share * highest);
}

/* Only the largest job's size is known; another has at least the ranks that its findings name. */
static struct psc_rankset *measured_ranks(const struct psc_report *report, int job)
{
    struct psc_rankset *ranks = psc_rankset_create();
    int last = report->run.jobs > 1 ? -1 : MIN(report->run.ranks, PSC_MAX_RANKS) - 1;

    for (guint i = 0; i < report->findings->len; i++) {
        const struct psc_finding *finding = report->findings->pdata[i];
        if (finding->job == job)
            last = MAX(last, psc_rankset_last(finding->ranks));
    }
    if (last >= 0)
        psc_rankset_add_range(ranks, (struct psc_range){0, last, 1});
    psc_rankset_remove_all(ranks, report->run.lost_ranks);
    return ranks;
}

/* Where a finding does not hold, all that is known is that it is no higher than this. */
static double absent_severity(const struct space *space, const struct psc_axis *axis)
{
    return fmin(space->threshold, axis->lowest);
}

/* Moves those of the ranks that are `unmoved` to new points. `successors` holds, for each old
 * point, 1 + the last new one that came from it. */
static void move(struct space *space, const struct psc_rankset *ranks, struct step step,
                 struct psc_rankset *unmoved, guint *successors)
{
    GArray *steps = space->steps[space->dimensions];
    guint first_new = steps->len;
    int last = psc_rankset_last(ranks);

    for (int first = psc_rankset_next(ranks, -1); first >= 0 && first <= last; first += 64) {
        uint64_t bits = psc_rankset_bits(ranks, first) & psc_rankset_bits(unmoved, first);
        for (; bits; bits &= bits - 1) {
            guint *point = &space->point_of[first + __builtin_ctzll(bits)];
            step.parent = *point;
            if (successors[*point] <= first_new)
                successors[*point] = g_array_append_val(steps, step)->len;
            *point = successors[*point] - 1;
        }
    }
    psc_rankset_remove_all(unmoved, ranks);
}

static struct step step_to(double severity, bool holds)
{
    return (struct step){0, (float)CLAMP(severity, 0, highest_severity), holds};
}

static void add_dimension(struct space *space, const struct psc_axis *axis)
{
    g_autoptr(psc_rankset) unmoved = psc_rankset_create();
    g_autofree guint *successors = g_new0(guint, space->points);

    psc_rankset_add_all(unmoved, space->ranks);
    space->axes[space->dimensions] = axis;
    space->steps[space->dimensions] = g_array_new(false, false, sizeof(struct step));
    for (guint i = 0; i < axis->levels->len; i++) {
        const struct psc_level *level = &g_array_index(axis->levels, struct psc_level, i);
        move(space, level->ranks, step_to(level->severity, true), unmoved, successors);
    }
    move(space, space->ranks, step_to(absent_severity(space, axis), false), unmoved, successors);
    space->points = space->steps[space->dimensions++]->len;
}

static void add_dimensions(struct space *space, const GPtrArray *axes)
{
    int ranks = psc_rankset_count(space->ranks);

    for (guint i = 0; i < axes->len && space->dimensions < PSC_MAX_DIMENSIONS &&
                      space->points * (space->dimensions + 1) <= MAX_COORDINATES;
         i++) {
        const struct psc_axis *axis = axes->pdata[i];
        double lowest = axis->covered < ranks ? absent_severity(space, axis) : axis->lowest;
        if (axis->levels->len > 0 && !is_noise(lowest, axis->highest))
            add_dimension(space, axis);
    }
}

/* Stores the point's step in each dimension. */
static void trace(const struct space *space, guint point, struct step *steps)
{
    for (guint i = space->dimensions; i-- > 0; point = steps[i].parent)
        steps[i] = g_array_index(space->steps[i], struct step, point);
}

static struct psc_points list_points(const struct space *space)
{
    struct psc_points points = {space->points, space->dimensions,
                                g_new(float, (size_t)space->points * space->dimensions + 1),
                                g_new0(int, space->points)};
    struct step steps[PSC_MAX_DIMENSIONS];

    for (guint point = 0; point < space->points; point++) {
        trace(space, point, steps);
        for (guint i = 0; i < space->dimensions; i++)
            points.coordinates[(size_t)point * space->dimensions + i] = steps[i].severity;
    }
    for (int rank = -1; (rank = psc_rankset_next(space->ranks, rank)) >= 0;)
        points.weights[space->point_of[rank]]++;
    return points;
}

/* The ranks of one group, and of each dimension those on which it holds. */
struct tally {
    struct psc_rankset *ranks;
    double holders[PSC_MAX_DIMENSIONS], severity_sums[PSC_MAX_DIMENSIONS];
};

static void group_ranks(const struct space *space, struct tally *tallies)
{
    struct psc_points points = list_points(space);
    g_autofree uint8_t *groups = g_malloc(points.count);
    struct step steps[PSC_MAX_DIMENSIONS];

    psc_kmeans(&points, is_noise, groups);
    for (guint point = 0; point < space->points; point++) {
        struct tally *tally = &tallies[groups[point]];
        trace(space, point, steps);
        for (guint i = 0; i < space->dimensions; i++) {
            double holders = steps[i].holds ? points.weights[point] : 0;
            tally->holders[i] += holders;
            tally->severity_sums[i] += holders * steps[i].severity;
        }
    }
    for (int rank = -1; (rank = psc_rankset_next(space->ranks, rank)) >= 0;)
        psc_rankset_add(tallies[groups[space->point_of[rank]]].ranks, rank);
    g_free(points.coordinates);
    g_free(points.weights);
}

static struct psc_class *create_class(const struct space *space, const struct tally *tally, int job)
{
    struct psc_class *class = g_new(struct psc_class, 1);
    int ranks = psc_rankset_count(tally->ranks);

    *class =
        (struct psc_class){job, tally->ranks, g_array_new(false, false, sizeof(struct psc_trait))};
    for (guint i = 0; i < space->dimensions; i++) {
        const struct psc_finding *finding = space->axes[i]->finding;
        if (tally->holders[i] == 0)
            continue;
        struct psc_trait trait = {
            .key = finding->key,
            .name = finding->name,
            .refined = finding->refined,
            .extent = finding->extent,
            .place = finding->place,
            .severity = round(100 * tally->severity_sums[i] / tally->holders[i]) / 100,
            .share = tally->holders[i] / ranks};
        g_array_append_val(class->traits, trait);
    }
    return class;
}

static void destroy_class(gpointer pointer)
{
    struct psc_class *class = pointer;

    psc_rankset_destroy(class->ranks);
    g_array_unref(class->traits);
    g_free(class);
}

static int larger_first(gconstpointer left, gconstpointer right)
{
    const struct psc_rankset *a = (*(struct psc_class *const *)left)->ranks;
    const struct psc_rankset *b = (*(struct psc_class *const *)right)->ranks;
    int order = psc_rankset_count(b) - psc_rankset_count(a);

    return order ? order : psc_rankset_compare(a, b);
}

static void add_classes(GPtrArray *classes, const struct space *space, int job)
{
    struct tally tallies[PSC_MAX_GROUPS] = {0};

    for (int i = 0; i < PSC_MAX_GROUPS; i++)
        tallies[i].ranks = psc_rankset_create();
    group_ranks(space, tallies);
    for (int i = 0; i < PSC_MAX_GROUPS; i++) {
        if (psc_rankset_count(tallies[i].ranks) > 0)
            g_ptr_array_add(classes, create_class(space, &tallies[i], job));
        else
            psc_rankset_destroy(tallies[i].ranks);
    }
    g_ptr_array_sort(classes, larger_first);
}

GPtrArray *psc_report_classes(const struct psc_report *report)
{
    GPtrArray *classes = g_ptr_array_new_with_free_func(destroy_class);
    int job = report->findings->len ? ((struct psc_finding *)report->findings->pdata[0])->job : 0;
    g_autoptr(psc_rankset) ranks = measured_ranks(report, job);

    if (psc_rankset_count(ranks) == 0)
        return classes;
    g_autoptr(GPtrArray) axes = psc_axes_create(report, job);
    g_autofree guint *point_of = g_new0(guint, psc_rankset_last(ranks) + 1);
    struct space space = {.ranks = ranks,
                          .threshold = isfinite(report->run.threshold) ? report->run.threshold
                                                                       : usual_threshold,
                          .point_of = point_of,
                          .points = 1};

    add_dimensions(&space, axes);
    add_classes(classes, &space, job);
    for (guint i = 0; i < space.dimensions; i++)
        g_array_unref(space.steps[i]);
    return classes;
}
