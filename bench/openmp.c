/* usage: openmp PATTERN ITERATIONS, on 2 threads. Prints the nanoseconds of one operation. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A compiler drops a construct that is really empty. */
#define NOTHING() __asm__ volatile("")

static void region(long iterations)
{
    for (long i = 0; i < iterations; i++) {
#pragma omp parallel
        NOTHING();
    }
}

static void barrier(long iterations)
{
#pragma omp parallel
    for (long i = 0; i < iterations; i++) {
#pragma omp barrier
    }
}

/* Uncontended: the other thread waits at the end of the region. */
static void critical(long iterations)
{
#pragma omp parallel
#pragma omp master
    for (long i = 0; i < iterations; i++) {
#pragma omp critical
        NOTHING();
    }
}

/* One thread creates them, and both run them. */
static void task(long iterations)
{
#pragma omp parallel
#pragma omp master
    for (long i = 0; i < iterations; i++) {
#pragma omp task
        NOTHING();
    }
}

static const struct pattern {
    const char *name;
    void (*repeat)(long iterations);
} patterns[] = {{"region", region}, {"barrier", barrier}, {"critical", critical}, {"task", task}};

int main(int argc, char **argv)
{
    const struct pattern *pattern = NULL;
    long iterations = argc == 3 ? strtol(argv[2], NULL, 10) : 0;

    for (size_t i = 0; iterations > 0 && i < sizeof patterns / sizeof *patterns; i++)
        if (!strcmp(argv[1], patterns[i].name))
            pattern = &patterns[i];
    if (!pattern) {
        fputs("usage: openmp region|barrier|critical|task ITERATIONS\n", stderr);
        return 2;
    }
    pattern->repeat(iterations / 10); /* warms up */
    double start = omp_get_wtime();
    pattern->repeat(iterations);
    printf("nanoseconds %.3f\n", 1e9 * (omp_get_wtime() - start) / (double)iterations);
}
