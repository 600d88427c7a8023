/* Compares a saved report with what the simulated program did. */
#ifndef PSC_BENCH_SCALE_VERIFY_H
#define PSC_BENCH_SCALE_VERIFY_H

#include <glib.h>
#include <stdbool.h>

/* True if it is complete, counts every call, and names exactly the outliers. */
bool psc_scale_verify(const char *path, int ranks, GError **error);

#endif
