/* OmpLock: one lock guards all buckets of a table.
 * Fixed: each bucket has its own. */
#include "example.h"

enum {
    BUCKETS = 240
};

/* Seconds for each bucket. */
static const double hashing = 0.0001, inserting = 0.0007;

static void insert(void)
{
    omp_lock_t locks[BUCKETS];

    for (int bucket = 0; bucket < BUCKETS; bucket++)
        omp_init_lock(&locks[bucket]);
#pragma omp parallel for schedule(dynamic)
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
        omp_lock_t *lock = &locks[fixed ? bucket : 0];
        work(hashing);
        omp_set_lock(lock); /* culprit */
        log_wait();
        work(inserting);
        omp_unset_lock(lock);
    }
    for (int bucket = 0; bucket < BUCKETS; bucket++)
        omp_destroy_lock(&locks[bucket]);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    insert();
    finish();
}
