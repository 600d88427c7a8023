/* Passes a message round a ring and reduces, as many times as the argument says, or else until a
 * file "release" exists. Each rank prints its process id when it has begun, and at the end whether
 * it had a child or a signal. */
#include <errno.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t signals;

static void count_signal(int number)
{
    (void)number;
    signals++;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value ? value : "unset";
}

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    int rank;
    int size;

    signal(SIGCHLD, count_signal);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    printf("begun %d\n", getpid());
    fflush(stdout);
    for (int done = 0; !done;) {
        MPI_Sendrecv_replace(&done, 1, MPI_INT, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        usleep(20000);
        done = --rounds == 0 || access("release", F_OK) == 0;
        MPI_Allreduce(MPI_IN_PLACE, &done, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    int childless = waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD;
    printf("ended children=%d signals=%d MARK=%s threads=%s\n", !childless, signals,
           variable("MARK"), variable("OMP_NUM_THREADS"));
    return 0;
}
