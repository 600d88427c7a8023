/* What the fuzz targets set up around the code under test. */
#ifndef PSC_TESTS_FUZZ_STAGE_H
#define PSC_TESTS_FUZZ_STAGE_H

#include "frontend/root.h"
#include "proto/segment.h"
#include "tests/fuzz/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Prints the report in every format, and saves it. Aborts unless that file can be read again. */
void stage_put_out(const struct psc_report *report);

/* There is one root at a time. It opens no TCP socket. */
struct psc_root *stage_root(struct event_base *base, struct input *input);
/* Puts out what the root has so far. */
void stage_report(const struct psc_root *root);

enum fate {
    ALIVE,
    KILLED, /* it has the id of no process */
    WITHOUT_MPI,
    FATES,
};

/* Hands a new segment to the leaf at the other end of `door`, and returns it. */
struct psc_segment *stage_rank(int door, uint32_t rank, uint32_t job_size, enum fate fate);

#endif
