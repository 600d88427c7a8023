/* A team meets a new barrier just while MPI_Init moves the monitor's segment, and again later. */
#include "proto/segment.h"

#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PREEMPTION_MICROSECONDS = 50000
};

static atomic_bool has_begun, is_moving, is_initialised;

/* The monitor calls this between copying the segment and replacing it. */
int munmap(void *address, size_t size)
{
    if (size == sizeof(struct psc_segment)) {
        is_moving = true;
        usleep(PREEMPTION_MICROSECONDS);
    }
    return (int)syscall(SYS_munmap, address, size);
}

static __attribute__((noinline)) void meet_after(const atomic_bool *event)
{
    while (!*event && !is_initialised)
        usleep(100);
    usleep(100);
#pragma omp barrier
    usleep(100);
}

static void *run_team(void *unused)
{
#pragma omp parallel num_threads(2)
    {
        has_begun = true;
        meet_after(&is_moving);
        meet_after(&is_initialised);
    }
    return unused;
}

int main(void)
{
    pthread_t thread;
    int level;

    if (pthread_create(&thread, NULL, run_team, NULL) != 0)
        return 2;
    while (!has_begun)
        usleep(100);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    is_initialised = true;
    pthread_join(thread, NULL);
    MPI_Finalize();
    fprintf(stderr, "%s\n", is_moving ? "the segment moved" : "no segment moved");
    puts("done");
}
