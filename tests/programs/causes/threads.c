/* threads CASE VARIANT: OpenMP programs in which one of two threads waits for the other's work. */
#include "planted.h"

#include <omp.h>
#include <string.h>

enum {
    THREADS = 2
};

static NOINLINE void solve(double units)
{
    begin_work(omp_get_thread_num());
    COMPUTE(units);
    end_common(omp_get_thread_num());
}

static NOINLINE void refine(double units)
{
    begin_work(omp_get_thread_num());
    COMPUTE(units);
    end_extra(omp_get_thread_num());
}

static void loop(void)
{
#pragma omp parallel num_threads(THREADS)
    {
#pragma omp for schedule(static)
        for (int block = 0; block < THREADS; block++) {
            refine(excess(block == 1, THREADS));
            solve(COMMON);
        }
        solve(1);
    }
}

/* When fixed, the threads do the same work at once. */
static void critical(void)
{
#pragma omp parallel num_threads(THREADS)
    {
        if (excess(1, THREADS) == EXTRA) {
#pragma omp critical
            refine(EXTRA);
        } else {
            refine(EXTRA);
        }
        solve(COMMON);
    }
}

static void serial(void)
{
    refine(excess(1, THREADS) - excess(0, THREADS));
#pragma omp parallel num_threads(THREADS)
    {
        refine(excess(0, THREADS));
        solve(COMMON);
    }
}

static void (*find_case(const char *name))(void)
{
    if (strcmp(name, "loop") == 0)
        return loop;
    if (strcmp(name, "critical") == 0)
        return critical;
    return strcmp(name, "serial") == 0 ? serial : NULL;
}

int main(int argc, char **argv)
{
    void (*take_step)(void) = argc == 3 ? find_case(argv[1]) : NULL;

    if (!take_step)
        stop("usage: threads loop|critical|serial VARIANT");
    choose_variant(argv[2]);
    start_log();
    for (int step = 0; step < STEPS; step++) {
        take_step();
        end_step();
    }
    print_log(0, THREADS);
}
