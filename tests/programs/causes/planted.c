#include "planted.h"

#include "examples/clock.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_WORKERS = 2
};

static bool fixed, spread;
static int step;
static double started;
static struct worker {
    _Alignas(128) double began, began_on_cpu;
    double extra, off_cpu, steps[STEPS];
} logs[MAX_WORKERS];

void choose_variant(const char *name)
{
    fixed = strcmp(name, "fixed") == 0;
    spread = strcmp(name, "spread") == 0;
    if (!fixed && !spread && strcmp(name, "original") != 0)
        stop("the variants are original, fixed and spread");
}

double excess(int is_late, int size)
{
    if (spread)
        return (double)EXTRA / size;
    return is_late && !fixed ? EXTRA : 0;
}

void start_log(void)
{
    started = now();
}

void begin_work(int worker)
{
    logs[worker].began = now();
    logs[worker].began_on_cpu = cpu_time();
}

static double end_work(struct worker *log)
{
    double on_cpu = cpu_time() - log->began_on_cpu, seconds = now() - log->began;

    log->steps[step] += on_cpu;
    log->off_cpu += seconds - on_cpu;
    return seconds;
}

void end_common(int worker)
{
    end_work(&logs[worker]);
}

void end_extra(int worker)
{
    logs[worker].extra += end_work(&logs[worker]);
}

void end_step(void)
{
    step++;
}

void print_log(int rank, int workers)
{
    double elapsed = now() - started;

    write_whole_lines();
    for (int worker = 0; worker < workers; worker++) {
        const struct worker *log = &logs[worker];

        printf("{\"rank\": %d, \"thread\": %d, \"elapsed\": %f, \"extra\": %f, \"off_cpu\": %f, "
               "\"steps\": [",
               rank, worker, elapsed, log->extra, log->off_cpu);
        for (int i = 0; i < STEPS; i++)
            printf("%f%s", log->steps[i], i < STEPS - 1 ? ", " : "]}\n");
    }
}
