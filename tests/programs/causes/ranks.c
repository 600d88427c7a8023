/* ranks CASE VARIANT: MPI programs in which extra work on one rank makes others wait. */
#include "planted.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, size, step;

void refine_in_library(double units);

static NOINLINE void solve(double units)
{
    COMPUTE(units); /* solving */
}

static NOINLINE void refine(double units)
{
    COMPUTE(units); /* refining */
}

static NOINLINE void remesh(double units)
{
    COMPUTE(units);
}

static NOINLINE void helper(double units)
{
    COMPUTE(units);
}

/* The log comes after the call, which keeps the caller on the stack. */
static NOINLINE void solve_with_helper(double units)
{
    COMMON_WORK(helper(units));
}

static NOINLINE void refine_with_helper(double units)
{
    EXTRA_WORK(helper(units));
}

static double excess_on(int late_rank)
{
    return excess(rank == late_rank, size);
}

static void sum_over(MPI_Comm communicator)
{
    int sum = 0;

    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, communicator); /* the sum */
}

static void send_to(int peer)
{
    MPI_Send(&rank, 1, MPI_INT, peer, 0, WORLD);
}

static void receive_from(int peer)
{
    int value = 0;

    MPI_Recv(&value, 1, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
}

/* While rank 0 waits, rank 1 is mostly in solve, which is not to blame. */
static void before(void)
{
    EXTRA_WORK(refine(excess_on(1)));
    COMMON_WORK(solve(EXTRA));
    sum_over(WORLD);
}

static void shared_helper(void)
{
    refine_with_helper(excess_on(1));
    solve_with_helper(EXTRA);
    sum_over(WORLD);
}

static void after(void)
{
    COMMON_WORK(solve(COMMON));
    EXTRA_WORK(refine(excess_on(0)));
    sum_over(WORLD);
}

static void same_function(void)
{
    COMMON_WORK(solve(COMMON));
    EXTRA_WORK(solve(excess_on(1)));
    sum_over(WORLD);
}

/* Many waits pass between two samples. */
static void short_steps(void)
{
    const int parts = 50;

    for (int part = 0; part < parts; part++) {
        EXTRA_WORK(refine(excess_on(1) / parts));
        COMMON_WORK(solve((double)COMMON / parts));
        sum_over(WORLD);
    }
}

static void moving(void)
{
    EXTRA_WORK(refine(excess_on(step % size)));
    COMMON_WORK(solve(COMMON));
    sum_over(WORLD);
}

static void moving_sendrecv(void)
{
    int value = 0;

    EXTRA_WORK(refine(excess_on(step % size)));
    COMMON_WORK(solve(COMMON));
    MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 0, &value, 1, MPI_INT,
                 (rank + size - 1) % size, 0, WORLD, MPI_STATUS_IGNORE);
}

static void halo(void)
{
    MPI_Request requests[2];
    int value = 0;

    MPI_Irecv(&value, 1, MPI_INT, (rank + size - 1) % size, 0, WORLD, &requests[0]);
    EXTRA_WORK(refine(excess_on(1)));
    MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % size, 0, WORLD, &requests[1]);
    COMMON_WORK(solve(COMMON / 4.0));
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    COMMON_WORK(solve(COMMON));
}

static void late_receiver(void)
{
    EXTRA_WORK(refine(excess_on(1)));
    COMMON_WORK(solve(COMMON));
    if (rank == 0)
        MPI_Ssend(&rank, 1, MPI_INT, 1, 0, WORLD);
    else
        receive_from(0);
}

static void only_finalize(void)
{
    EXTRA_WORK(refine(excess_on(1)));
    COMMON_WORK(solve(COMMON));
}

static void two_causes(void)
{
    EXTRA_WORK(refine(excess_on(1)));
    COMMON_WORK(solve(COMMON));
    MPI_Barrier(WORLD);
    EXTRA_WORK(remesh(0.6 * excess_on(0)));
    sum_over(WORLD);
}

/* Without refine, rank 1 would wait for rank 0: only half of that work is there to gain. */
static void runner_up(void)
{
    EXTRA_WORK(refine(2 * excess_on(1)));
    COMMON_WORK(remesh(rank == 0 ? EXTRA : 0));
    sum_over(WORLD);
}

static NOINLINE void write_checkpoint(double units)
{
    static char block[1 << 20];
    static FILE *file;

    if (!file)
        file = tmpfile();
    for (int i = 0; i < 48 * units; i++)
        if (!file || pwrite(fileno(file), block, sizeof block, 0) < 0)
            stop("cannot write the checkpoint");
}

static void delay_in(void (*delay)(double))
{
    COMMON_WORK(solve(COMMON));
    MPI_Barrier(WORLD); /* before the delay */
    EXTRA_WORK(delay(excess_on(1)));
    sum_over(WORLD);
}

static void writing(void)
{
    delay_in(write_checkpoint);
}

static void sleeping(void)
{
    delay_in(nap);
}

static void library(void)
{
    EXTRA_WORK(refine_in_library(excess_on(1)));
    COMMON_WORK(solve(COMMON));
    sum_over(WORLD);
}

/* Opened in the second step, when an agent has long read the list of modules. */
static void plugin(void)
{
    static void (*refine_in_plugin)(double);

    if (step == 1) {
        void *handle = dlopen("libplugin.so", RTLD_NOW);
        if (!handle)
            stop(dlerror());
        refine_in_plugin = (void (*)(double))dlsym(handle, "refine_in_plugin");
    }
    if (refine_in_plugin)
        EXTRA_WORK(refine_in_plugin(excess_on(1)));
    COMMON_WORK(solve(COMMON));
    sum_over(WORLD);
}

/* The rest have more ranks or threads than two, and sleep in place of their common work. */

/* Rank 0 waits for rank 1, which waits for rank 2. */
static void chain(void)
{
    EXTRA_WORK(refine(excess_on(size - 1)));
    nap(COMMON);
    if (rank < size - 1)
        receive_from(rank + 1);
    if (rank > 0)
        send_to(rank - 1);
}

/* World rank 2 is rank 0 of the pair. Rank 0 sleeps as long as they would work without it. */
static void subcommunicator(void)
{
    static MPI_Comm pair;

    if (step == 0)
        MPI_Comm_split(WORLD, rank > 0, -rank, &pair);
    if (rank > 0)
        EXTRA_WORK(refine(excess(rank == 2, 2)));
    nap(COMMON);
    if (rank > 0)
        sum_over(pair);
}

/* Rank 0 waits for rank 1, and then both wait for rank 2 all the same. */
static void off_path(void)
{
    EXTRA_WORK(refine(excess(rank == 1, 1)));
    if (rank == 0)
        receive_from(1);
    else if (rank == 1)
        send_to(0);
    else
        nap(2 * EXTRA);
    sum_over(WORLD);
}

/* Rank 1 is late because its thread 1 is. */
static void hybrid(void)
{
#pragma omp parallel for num_threads(2) schedule(static)
    for (int thread = 0; thread < 2; thread++) {
        begin_work(thread);
        refine(rank == 1 ? excess(thread == 1, 2) : 0);
        end_extra(thread);
        nap(COMMON);
    }
    sum_over(WORLD);
}

#define CASE(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }
static const struct planted {
    const char *name;
    void (*step)(void);
} cases[] = {
    CASE(before),        CASE(shared_helper),   CASE(after),           CASE(same_function),
    CASE(short_steps),   CASE(moving),          CASE(moving_sendrecv), CASE(halo),
    CASE(late_receiver), CASE(only_finalize),   CASE(two_causes),      CASE(runner_up),
    CASE(writing),       CASE(sleeping),        CASE(library),         CASE(plugin),
    CASE(chain),         CASE(subcommunicator), CASE(off_path),        CASE(hybrid),
    {NULL, NULL},
};

int main(int argc, char **argv)
{
    const struct planted *planted = cases;
    int provided = 0;

    while (argc == 3 && planted->name && strcmp(planted->name, argv[1]) != 0)
        planted++;
    if (argc != 3 || !planted->name)
        stop("usage: ranks CASE VARIANT");
    choose_variant(argv[2]);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    start_log();
    for (step = 0; step < STEPS; step++) {
        planted->step();
        end_step();
    }
    print_log(rank, planted->step == hybrid ? 2 : 1);
    MPI_Finalize();
}
