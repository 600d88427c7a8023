#include "report/kmeans.h"

#include <glib.h>
#include <math.h>

/* With very many points, Lloyd's rounds stop before they have converged. */
enum {
    MAX_ROUNDS = 32,
    COORDINATES_PER_K = 1 << 23,
};

struct group {
    float centre[PSC_MAX_DIMENSIONS], lowest[PSC_MAX_DIMENSIONS], highest[PSC_MAX_DIMENSIONS];
    double sum[PSC_MAX_DIMENSIONS];
    double weight;
};

struct fit {
    const struct psc_points *points;
    uint8_t *group_of;
    struct group groups[PSC_MAX_GROUPS];
    int k;
};

static const float *point_at(const struct fit *fit, size_t point)
{
    return fit->points->coordinates + point * fit->points->dimensions;
}

static float squared_distance(const struct fit *fit, size_t point, int group)
{
    const float *position = point_at(fit, point);
    const float *centre = fit->groups[group].centre;
    float sum = 0;

    for (size_t i = 0; i < fit->points->dimensions; i++)
        sum += (position[i] - centre[i]) * (position[i] - centre[i]);
    return sum;
}

/* Returns whether any point has changed its group. */
static bool assign(struct fit *fit)
{
    bool moved = false;

    for (size_t point = 0; point < fit->points->count; point++) {
        float least = INFINITY;
        int nearest = 0;
        for (int group = 0; group < fit->k; group++) {
            float distance = squared_distance(fit, point, group);
            nearest = distance < least ? group : nearest;
            least = MIN(least, distance);
        }
        moved |= fit->group_of[point] != nearest;
        fit->group_of[point] = (uint8_t)nearest;
    }
    return moved;
}

static void include(struct group *group, const float *position, size_t dimensions, double weight)
{
    bool is_first = group->weight == 0;

    for (size_t i = 0; i < dimensions; i++) {
        group->sum[i] += weight * position[i];
        group->lowest[i] = is_first ? position[i] : MIN(group->lowest[i], position[i]);
        group->highest[i] = is_first ? position[i] : MAX(group->highest[i], position[i]);
    }
    group->weight += weight;
}

static void recentre(struct fit *fit)
{
    const struct psc_points *points = fit->points;

    memset(fit->groups, 0, sizeof fit->groups);
    for (size_t point = 0; point < points->count; point++)
        include(&fit->groups[fit->group_of[point]], point_at(fit, point), points->dimensions,
                points->weights[point]);
    for (struct group *group = fit->groups; group < fit->groups + fit->k; group++)
        for (size_t i = 0; group->weight > 0 && i < points->dimensions; i++)
            group->centre[i] = (float)(group->sum[i] / group->weight);
}

/* The point farthest from its centre, of the groups that are not alike; false if all are. */
static bool find_stray(const struct fit *fit, psc_likeness *alike, size_t *stray)
{
    bool loose[PSC_MAX_GROUPS] = {false};
    float most = -1;

    for (int group = 0; group < fit->k; group++)
        for (size_t i = 0; i < fit->points->dimensions; i++)
            loose[group] |= !alike(fit->groups[group].lowest[i], fit->groups[group].highest[i]);
    for (size_t point = 0; point < fit->points->count; point++) {
        int group = fit->group_of[point];
        float distance = loose[group] ? squared_distance(fit, point, group) : -1;
        *stray = distance > most ? point : *stray;
        most = MAX(most, distance);
    }
    return most >= 0;
}

int psc_kmeans(const struct psc_points *points, psc_likeness *alike, uint8_t *groups)
{
    struct fit fit = {.points = points, .group_of = memset(groups, 0, points->count), .k = 1};
    size_t affordable = COORDINATES_PER_K / (points->count * points->dimensions + 1);
    size_t rounds = CLAMP(affordable, 1, MAX_ROUNDS);
    size_t stray = 0;

    recentre(&fit);
    while (fit.k < PSC_MAX_GROUPS && find_stray(&fit, alike, &stray)) {
        memcpy(fit.groups[fit.k++].centre, point_at(&fit, stray),
               points->dimensions * sizeof(float));
        for (size_t round = 0; round < rounds && assign(&fit); round++)
            recentre(&fit);
    }
    return fit.k;
}
