/* Calls from several threads at once, on two ranks. */
#include "tests/programs/guest/ledger.h"

#include <pthread.h>
#include <semaphore.h>

#define WORLD MPI_COMM_WORLD
enum {
    WORKERS = 4,
    ROUNDS = 5000,
    PASSERS_BY = 300,
    ROOM = 8
};

static sem_t has_called;
static pthread_barrier_t all_started;
static MPI_Comm own_comm[WORKERS + 1];

/* A rank talks to itself here, so the threads contend without waiting for one another. */
static void talk_to_self(int tag, int count)
{
    int out[ROOM], in[ROOM];
    MPI_Request requests[2];

    fill(out, count);
    COUNTED(INTS(count), MPI_Irecv, in, ROOM, MPI_INT, rank, tag, WORLD, &requests[0]);
    COUNTED(INTS(count), MPI_Isend, out, count, MPI_INT, rank, tag, WORLD, &requests[1]);
    CALL(MPI_Waitall, 2, requests, MPI_STATUSES_IGNORE);
    CHECK(came_from(rank, 0, in, count));
}

static void talk_to_peer(MPI_Comm comm, int count)
{
    int out[ROOM], in[ROOM];

    fill(out, count);
    COUNTED(INTS(2 * count), MPI_Sendrecv, out, count, MPI_INT, next, 0, in, ROOM, MPI_INT,
            previous, 0, comm, MPI_STATUS_IGNORE);
    CHECK(came_from(previous, 0, in, count));
    COUNTED(INTS(count), MPI_Bcast, out, count, MPI_INT, 0, comm);
    CHECK(came_from(0, 0, out, count));
}

/* Each worker has its own number of calls and size of message. */
static void *work(void *number)
{
    const int worker = ledger_thread = *(int *)number;

    talk_to_self(worker, worker);
    sem_post(&has_called);
    pthread_barrier_wait(&all_started);
    for (int i = 0; i < worker * ROUNDS; i++)
        talk_to_self(worker, worker);
    for (int i = 0; i < 10; i++)
        talk_to_peer(own_comm[worker], worker);
    ledger_save();
    return NULL;
}

/* The report numbers threads by their first call, so the workers make theirs in turn. */
static void concurrent(void)
{
    pthread_t threads[WORKERS + 1];

    sem_init(&has_called, 0, 0);
    pthread_barrier_init(&all_started, NULL, WORKERS);
    talk_to_self(0, ROOM);
    for (int worker = 1; worker <= WORKERS; worker++) {
        CALL(MPI_Comm_dup, WORLD, &own_comm[worker]);
        CHECK(pthread_create(&threads[worker], NULL, work, &worker) == 0);
        sem_wait(&has_called);
    }
    for (int worker = 1; worker <= WORKERS; worker++)
        pthread_join(threads[worker], NULL);
}

static void in_new_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, run, argument) == 0);
    pthread_join(thread, NULL);
}

static void *post_and_leave(void *request)
{
    static int in[ROOM];

    COUNTED(INTS(3), MPI_Irecv, in, ROOM, MPI_INT, rank, 0, WORLD, request);
    ledger_save();
    return NULL;
}

/* Each request outlives the thread that made it. */
static void short_lived(void)
{
    const int out[3] = {0};

    for (int i = 0; i < PASSERS_BY; i++) {
        MPI_Request request;

        in_new_thread(post_and_leave, &request);
        COUNTED(INTS(3), MPI_Send, out, 3, MPI_INT, rank, 0, WORLD);
        CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
    }
}

const struct mode modes[] = {
    {"concurrent", concurrent}, {"short_lived", short_lived}, {NULL, NULL}};
