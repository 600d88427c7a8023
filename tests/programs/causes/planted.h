/* What the planted programs share: their variants, and a log of each rank's or thread's work. */
#ifndef PSC_TESTS_PROGRAMS_CAUSES_PLANTED_H
#define PSC_TESTS_PROGRAMS_CAUSES_PLANTED_H

#include "work.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    STEPS = 10,
    COMMON = 8, /* units of work that all have in a step */
    EXTRA = 16  /* and that the late one has besides */
};

/* The variant is "original"; "fixed", without the extra work; or "spread", where all share it. */
void choose_variant(const char *name);
/* The extra units of a step for one of `size` workers. */
double excess(int is_late, int size);

void start_log(void);
/* A worker is a rank's thread. It brackets each piece of its work with begin_work and one end. */
void begin_work(int worker);
void end_common(int worker);
void end_extra(int worker);
void end_step(void);
/* One JSON object for each worker, in seconds: `elapsed`, `extra`, the time of its work that it
 * was `off_cpu`, and its time on the processor in each of the `steps`. */
void print_log(int rank, int workers);

#ifdef __cplusplus
}
#endif

#define COMMON_WORK(work) (begin_work(0), work, end_common(0))
#define EXTRA_WORK(work) (begin_work(0), work, end_extra(0))

#endif
