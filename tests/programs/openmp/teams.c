/* usage: teams MODE. Teams of unusual shapes, and unusual ends of a team or its process. */
#include "planted.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

static void plain(void)
{
    uneven_region(omp_get_max_threads());
}

static void nested(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    uneven_region(2);
}

static void sizes(void)
{
    uneven_region(2);
    uneven_region(4);
#pragma omp parallel num_threads(1)
    printf("a team of %d\n", omp_get_num_threads());
    uneven_region(3);
}

static void *lead_a_team(void *unused)
{
    uneven_region(2);
    return unused;
}

static void pthreads(void)
{
    pthread_t leaders[2];

    for (int i = 0; i < 2; i++)
        if (pthread_create(&leaders[i], NULL, lead_a_team, NULL))
            abort();
    for (int i = 0; i < 2; i++)
        pthread_join(leaders[i], NULL);
}

/* Thread 1 spends the whole region in the barrier, and is busy all the time. */
static void tasks_in_barrier(void)
{
    double busy[2] = {0}, started = now();
    int done = 0;

#pragma omp parallel num_threads(2)
    {
#pragma omp master
        for (int i = 0; i < 100; i++) {
#pragma omp task
            {
                double begin = now();
                nap(1);
                busy[omp_get_thread_num()] += now() - begin;
#pragma omp atomic
                done++;
            }
        }
#pragma omp barrier
    }
    for (int thread = 0; thread < 2; thread++)
        log_wait(thread, 0, now() - started - busy[thread]);
    printf("%d tasks\n", done);
}

/* What follows a cancellation point that was hit must not count. */
static void cancellation(void)
{
    int passed = 0;

#pragma omp parallel num_threads(2) reduction(+ : passed)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 100; i++) {
#pragma omp cancel for
            passed++;
        }
#pragma omp sections
        {
#pragma omp section
            {
#pragma omp cancel sections
                passed++;
            }
        }
#pragma omp single
#pragma omp taskgroup
        for (int i = 0; i < 100; i++) {
#pragma omp task shared(passed)
            {
#pragma omp cancel taskgroup
                passed++;
            }
        }
    }
#pragma omp parallel num_threads(2)
    {
#pragma omp cancel parallel if (omp_get_thread_num() == 1)
#pragma omp barrier
        passed++;
    }
    printf("%d passed\n", passed);
    uneven_region(2);
}

/* libgomp has no threads in a child, and would wait for them for ever. */
#ifdef __clang__
#define CHILD_THREADS 2
#else
#define CHILD_THREADS 1
#endif

static void forks(void)
{
    int status = 0, threads = 0;

    uneven_region(2);
    pid_t child = fork();
    if (child == 0) {
#pragma omp parallel num_threads(CHILD_THREADS)
#pragma omp critical
        threads++;
        exit(threads);
    }
    waitpid(child, &status, 0);
    printf("the child had %d threads\n", WIFEXITED(status) ? WEXITSTATUS(status) : -1);
    uneven_region(2);
}

static void exits(void)
{
    uneven_region(2);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
        exit(3);
}

static void killed(void)
{
    uneven_region(2);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
        raise(SIGKILL);
}

static const struct mode modes[] = {
    {"plain", plain},
    {"nested", nested},
    {"sizes", sizes},
    {"pthreads", pthreads},
    {"tasks_in_barrier", tasks_in_barrier},
    {"cancellation", cancellation},
    {"forks", forks},
    {"exits", exits},
    {"killed", killed},
    {NULL, NULL},
};

int main(int argc, char **argv)
{
    run_mode(modes, argc == 2 ? argv[1] : NULL);
}
