#include "proto/metrics.h"

#include <string.h>

const char *psc_metric_name(enum psc_metric metric)
{
#define NAME(id, name) name,
    static const char *const names[] = {PSC_METRICS(NAME)};
#undef NAME
    return names[metric];
}

bool psc_metric_is_time(enum psc_metric metric)
{
    static bool known[PSC_METRIC_COUNT], is_time[PSC_METRIC_COUNT];

    if (!known[metric])
        is_time[metric] = strstr(psc_metric_name(metric), "_seconds");
    known[metric] = true;
    return is_time[metric];
}

void psc_metrics_add(struct psc_metrics *sum, const struct psc_metrics *part)
{
    for (int metric = 0; metric < PSC_METRIC_COUNT; metric++)
        sum->value[metric] += part->value[metric];
}
