/* queued SECONDS: each thread computes for that long by the wall clock, and logs where it may run
 * and how long it has waited for a processor. With -DWITH_MPI it is a rank. */
#define _GNU_SOURCE
#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static double queued_seconds(void)
{
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    char line[128];

    if (!file || !fgets(line, sizeof line, file))
        abort();
    fclose(file);
    return strtod(line + strcspn(line, " "), NULL) / 1e9;
}

static void log_thread(int rank)
{
    cpu_set_t allowed;
    char list[6 * CPU_SETSIZE] = "";
    int length = 0;

    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            length += snprintf(list + length, sizeof list - length, length ? ",%d" : "%d", cpu);
    printf("{\"rank\": %d, \"queued\": %f, \"cpus\": [%s]}\n", rank, queued_seconds(), list);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    int rank = 0;

#ifdef WITH_MPI
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    double end = omp_get_wtime() + (argc > 1 ? strtod(argv[1], NULL) : 0);
#pragma omp parallel
    {
        while (omp_get_wtime() < end)
            continue;
        log_thread(rank);
    }
#ifdef WITH_MPI
    double before = queued_seconds();
    MPI_Finalize();
    printf("{\"ending\": %f}\n", queued_seconds() - before);
#endif
    return 0;
}
