/* lookalikes MODE, on 2 ranks: rank 0 waits for rank 1, where it could be mistaken for a transfer,
 * for file output or for nothing. */
#include "tests/programs/waits/truth.h"

#include <pthread.h>
#include <setjmp.h>

enum {
    ROUNDS = 4,
    BYTES = 1 << 20
};
static const double delay = 0.06;

static char data[2 * BYTES];
static int rounds;

/* Rank 1 comes late to the call. */
#define LATE(key, call)                                                                            \
    do {                                                                                           \
        int event = rounds++;                                                                      \
        if (rank == 1) {                                                                           \
            idle(delay);                                                                           \
            arrive(event);                                                                         \
        }                                                                                          \
        WAIT(key, event, call);                                                                    \
    } while (0)

#define WORLD MPI_COMM_WORLD

static void broadcast(void)
{
    for (int i = 0; i < ROUNDS; i++)
        LATE("LateReceiver", MPI_Bcast(data, BYTES, MPI_BYTE, 0, WORLD));
}

static void gather(void)
{
    static char all[2 * BYTES];

    for (int i = 0; i < ROUNDS; i++)
        LATE("LateReceiver", MPI_Gather(data, BYTES, MPI_BYTE, all, BYTES, MPI_BYTE, 1, WORLD));
}

static void file(void)
{
    MPI_File file;

    MPI_File_open(WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    LATE("WaitAtNxN", MPI_File_close(&file));
}

static void group(void)
{
    MPI_Group all;
    MPI_Comm made;

    MPI_Comm_group(WORLD, &all);
    for (int i = 0; i < ROUNDS; i++)
        LATE("WaitAtNxN", MPI_Comm_create_group(WORLD, all, 0, &made));
}

static void pass(void)
{
    int partner = 1 - rank;
    MPI_Status *none = MPI_STATUS_IGNORE;

    LATE("LateSender",
         MPI_Sendrecv_replace(data, 8, MPI_BYTE, partner, 0, partner, 0, WORLD, none));
}

static pthread_barrier_t all_alive;

static void *take_a_turn(void *turn)
{
    pthread_mutex_lock(turn);
    pass();
    pthread_mutex_unlock(turn);
    pthread_barrier_wait(&all_alive);
    return NULL;
}

/* Needs MPI_THREAD_SERIALIZED, which the environment asks for. */
static void turns(void)
{
    pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_t threads[ROUNDS];

    pthread_barrier_init(&all_alive, NULL, ROUNDS);
    for (int i = 0; i < ROUNDS; i++)
        pthread_create(&threads[i], NULL, take_a_turn, &turn);
    for (int i = 0; i < ROUNDS; i++)
        pthread_join(threads[i], NULL);
}

/* Open MPI renames the request when it is started while its last message is still in the buffer. */
static void buffered(void)
{
    static char buffer[(ROUNDS + 1) * BYTES];
    MPI_Request request;

    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Bsend_init(data, BYTES, MPI_BYTE, 0, 0, WORLD, &request);
    for (int i = 0; rank == 1 && i < ROUNDS; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(WORLD);
    for (int i = 0; rank == 0 && i < ROUNDS; i++)
        MPI_Recv(data, BYTES, MPI_BYTE, 1, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    MPI_Barrier(WORLD);
    for (int i = 0; i < ROUNDS; i++)
        pass();
}

/* Nobody learns which message the wildcard takes, so the later ones cannot be matched. */
static void freed(void)
{
    MPI_Request request;

    MPI_Irecv(data + BYTES, 8, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Send(data, 8, MPI_BYTE, 1 - rank, 0, WORLD);
    for (int i = 0; i < ROUNDS; i++)
        pass();
}

static jmp_buf escape;

static void jump_out(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    longjmp(escape, 1);
}

/* Its calls are deeper than the one that was left, and its array keeps that one's frame intact. */
static __attribute__((noinline)) void pass_from_below(void)
{
    volatile char untouched[16384];

    untouched[0] = 0;
    for (int i = 0; i < ROUNDS; i++)
        pass();
    data[0] = untouched[0];
}

static void jump(void)
{
    MPI_Errhandler handler;

    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (!setjmp(escape))
        MPI_Send(data, 1, MPI_BYTE, 99, 0, WORLD);
    pass_from_below();
    data[1] = 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"broadcast", broadcast}, {"gather", gather}, {"file", file},
                 {"group", group},         {"turns", turns},   {"buffered", buffered},
                 {"freed", freed},         {"jump", jump}};

    join();
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (is(argv[1], modes[i].name))
            modes[i].run();
    if (argc != 2 || !rounds || size != 2)
        stop("usage: lookalikes MODE, on 2 ranks");
    print_truth(rounds);
}
