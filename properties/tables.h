/* The tables of properties, one for each family. Each ends with a NULL key. */
#ifndef PSC_PROPERTIES_TABLES_H
#define PSC_PROPERTIES_TABLES_H

#include "properties/property.h"

#define PSC_LABELS(...)                                                                            \
    .labels = (const struct psc_label[])                                                           \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

extern const struct psc_property psc_mpi_properties[];
extern const struct psc_property psc_openmp_properties[];
extern const struct psc_property psc_run_properties[];

#endif
