/* Sorts the records of a rank's ring: marks to whoever may wait for them, waits to the matcher. */
#ifndef PSC_AGENTS_LEAF_INTAKE_H
#define PSC_AGENTS_LEAF_INTAKE_H

#include "agents/leaf/courier.h"
#include "agents/leaf/matcher.h"
#include "agents/leaf/rank.h"

struct psc_intake {
    uint32_t job_size;
    struct psc_courier *courier;
    struct psc_gatherings *gatherings;
    struct psc_matcher *matcher;
};

/* Takes one ring's worth at most, and returns how many records that was. */
size_t psc_intake_drain(const struct psc_intake *intake, struct psc_rank *rank);

#endif
