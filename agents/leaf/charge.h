/* What the leaf of a rank that has waited tells the leaf of the late one. */
#ifndef PSC_AGENTS_LEAF_CHARGE_H
#define PSC_AGENTS_LEAF_CHARGE_H

#include <stdbool.h>
#include <stdint.h>

struct psc_charge {
    uint64_t site; /* from psc_delay_site */
    uint32_t late, waiter;
    int64_t since, until; /* from when the two last met, to when the late one arrived */
    int64_t wait_ns;
    int64_t mpi_ns;              /* that the waiter had spent in other calls since they met */
    float weight, sample_weight; /* how many waits it stands for, and how many such intervals */
    bool stops_all;              /* the call is a collective one of the whole job */
    bool is_urgent;              /* the search wants to know the cause */
};

#endif
