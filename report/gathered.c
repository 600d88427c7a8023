#include "report/gathered.h"

GHashTable *psc_report_gathered_waits(const struct psc_report *report)
{
    GHashTable *waits = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) imbalanced_jobs = g_hash_table_new(g_int_hash, g_int_equal);
    g_autoptr(GHashTable) hung_places = g_hash_table_new(psc_place_hash, psc_place_equal);

    for (guint i = 0; i < report->findings->len; i++) {
        struct psc_finding *finding = report->findings->pdata[i];
        if (psc_finding_is_imbalance(finding) && !finding->refined)
            g_hash_table_add(imbalanced_jobs, &finding->job);
        if (psc_finding_is_hang(finding))
            g_hash_table_add(hung_places, &finding->place);
    }
    for (guint i = 0; i < report->findings->len; i++) {
        struct psc_finding *finding = report->findings->pdata[i];
        if (finding->refined && !psc_finding_is_mpi_time(finding) &&
            g_hash_table_contains(imbalanced_jobs, &finding->job) &&
            !g_hash_table_contains(hung_places, &finding->place))
            g_hash_table_add(waits, finding);
    }
    return waits;
}
