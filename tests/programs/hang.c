/* hang CASE: ranks that get stuck, or only seem to. Before a call that will not return, a rank
 * prints its rank, the call, its line, and the world ranks that it waits for. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int rank, size, value;

#define STUCK(awaited, call, ...) (tell(#call, __LINE__, awaited, -1), call(__VA_ARGS__))

static void tell(const char *call, int line, int awaited, int also_awaited)
{
    printf("{\"rank\": %d, \"call\": \"%s\", \"line\": %d, \"awaited\": [%d, %d]}\n", rank, call,
           line, awaited, also_awaited);
    fflush(stdout);
}

/* Stands for a computation, without taking a processor. */
static void stay_away_until(const char *file)
{
    while (access(file, F_OK) != 0)
        usleep(10000);
}

static void deadlock(void)
{
    if (rank == 0)
        STUCK(1, MPI_Recv, &value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        STUCK(0, MPI_Recv, &value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Polls for a message from the last rank, which sends none. */
static void poll_with_test(void)
{
    MPI_Request request;
    int done = 0;

    MPI_Irecv(&value, 1, MPI_INT, size - 1, 0, MPI_COMM_WORLD, &request);
    tell("MPI_Test", __LINE__ + 2, size - 1, -1);
    while (!done)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static void poll_with_sleeps(void)
{
    tell("MPI_Iprobe", __LINE__ + 2, 0, -1);
    for (int found = 0; !found; usleep(20000))
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void polling(void)
{
    if (rank == 0)
        poll_with_test();
    else
        poll_with_sleeps();
}

static void wait_for_both(MPI_Comm reversed)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int values[2];

    MPI_Irecv(&values[0], 1, MPI_INT, 0, 0, reversed, &requests[0]);
    MPI_Irecv(&values[1], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[1]);
    tell("MPI_Waitall", __LINE__ + 1, 0, 3);
    MPI_Waitall(2, requests, statuses);
}

/* On four ranks. Ranks 3, 2, 1 are 0, 1, 2 of the communicator; rank 0 stays out of MPI. */
static void reversed(void)
{
    MPI_Comm comm;

    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, -rank, &comm);
    if (rank == 1)
        wait_for_both(comm);
    else if (rank == 2)
        STUCK(3, MPI_Recv, &value, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
    else if (rank == 3)
        STUCK(1, MPI_Ssend, &value, 1, MPI_INT, 2, 1, comm);
    else
        stay_away_until("never");
}

static void collective(void)
{
    if (rank == 1)
        stay_away_until("never");
    else
        STUCK(1, MPI_Allreduce, MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void finalize(void)
{
    if (rank == 0)
        STUCK(1, MPI_Finalize, );
    else
        STUCK(0, MPI_Recv, &value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void keep_talking_until(const char *file)
{
    for (int stop = 0; !stop; usleep(5000)) {
        stop = access(file, F_OK) == 0;
        MPI_Allreduce(MPI_IN_PLACE, &stop, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
}

static void recovering(void)
{
    if (rank == 1)
        stay_away_until("resume");
    MPI_Barrier(MPI_COMM_WORLD);
    keep_talking_until("stop");
}

/* Rank 0 waits all along, but the others get on. */
static void healthy(void)
{
    MPI_Comm workers;

    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &workers);
    if (rank == 0)
        MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (;; usleep(5000))
        MPI_Barrier(workers);
}

/* A poll that failed long ago is no polling loop. */
static void computing(void)
{
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &value, MPI_STATUS_IGNORE);
    stay_away_until("never");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"deadlock", deadlock},     {"polling", polling},    {"reversed", reversed},
                 {"collective", collective}, {"finalize", finalize},  {"recovering", recovering},
                 {"healthy", healthy},       {"computing", computing}};

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    return MPI_Finalize();
}
