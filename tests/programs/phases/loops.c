/* loops CASE: an MPI program with a start-up, a main loop and a shutdown, and no marks. */
#include "phases.h"

#include <mpi.h>

#define WORLD MPI_COMM_WORLD

enum {
    ITERATIONS = 43,
    FIELDS = 3,
    REGIONS = 7,
};

static int rank, size, value;

static void sum(void)
{
    TIMED(MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_SUM, WORLD)); /* the sum */
}

static void broadcast(void)
{
    TIMED(MPI_Bcast(&value, 1, MPI_INT, 0, WORLD));
}

static void exchange(void)
{
    int neighbours[] = {(rank + 1) % size, (rank + size - 1) % size}, halos[2];
    MPI_Request requests[4];

    for (int side = 0; side < 2; side++) {
        TIMED(MPI_Irecv(&halos[side], 1, MPI_INT, neighbours[side], 0, WORLD, &requests[side]));
        TIMED(MPI_Isend(&rank, 1, MPI_INT, neighbours[side], 0, WORLD, &requests[2 + side]));
    }
    TIMED(MPI_Waitall(4, requests, MPI_STATUSES_IGNORE));
}

static void late_by(double milliseconds)
{
    work(4 + (rank == 1 ? milliseconds : 0));
    sum();
}

static void even(int iteration)
{
    (void)iteration;
    late_by(0);
}

static void steady(int iteration)
{
    (void)iteration;
    late_by(4);
}

static void second_half(int iteration)
{
    if (iteration == ITERATIONS / 2)
        log_begin("second half");
    if (iteration < ITERATIONS / 2)
        work(6);
    late_by(iteration < ITERATIONS / 2 ? 0 : 6);
    if (iteration == ITERATIONS - 1)
        log_end("second half");
}

static void growing(int iteration)
{
    double lateness = 2 + 10.0 * iteration / ITERATIONS;

    work(12 - lateness);
    late_by(lateness);
}

static void halo(int iteration)
{
    (void)iteration;
    work(3);
    exchange();
}

static void fields(int iteration)
{
    (void)iteration;
    for (int field = 0; field < FIELDS; field++) {
        work(1);
        exchange();
    }
    sum();
}

static void regions(int iteration)
{
    for (int region = 0; region < REGIONS; region++) {
        work(0.2 + 0.3 * (region % 3));
        sum();
    }
    halo(iteration);
    broadcast();
    TIMED(MPI_Barrier(WORLD));
}

static void output(int iteration)
{
    even(iteration);
    if (iteration % 10 == 9)
        TIMED(MPI_Reduce(&rank, &value, 1, MPI_INT, MPI_MAX, 0, WORLD));
}

static void no_calls(int iteration)
{
    (void)iteration;
    work(2);
}

static const struct loop {
    const char *name;
    void (*iterate)(int iteration);
    double reading, writing; /* milliseconds of one rank, before and after the loop */
    int broadcasts;          /* before the loop */
} loops[] = {
    {"steady", steady, 0, 0, 1},     {"second_half", second_half, 0, 0, 1},
    {"growing", growing, 0, 0, 1},   {"halo", halo, 0, 0, 1},
    {"fields", fields, 0, 0, 1},     {"output", output, 0, 0, 1},
    {"no_calls", no_calls, 0, 0, 1}, {"long_input", even, 0, 0, 10 * ITERATIONS},
    {"slow_start", even, 120, 0, 1}, {"three_phases", steady, 120, 90, 1},
    {"regions", regions, 0, 0, 0},   {NULL, NULL, 0, 0, 0},
};

static void start_up(const struct loop *loop)
{
    log_begin("start-up");
    work(rank == 0 ? loop->reading : loop->reading / 4);
    for (int i = 0; i < loop->broadcasts; i++)
        broadcast();
    log_end("start-up");
}

static void shut_down(const struct loop *loop)
{
    log_begin("shutdown");
    work(rank == 1 ? loop->writing : 0);
    TIMED(MPI_Barrier(WORLD));
    log_end("shutdown");
}

int main(int argc, char **argv)
{
    const struct loop *loop = loops;

    while (argc == 2 && loop->name && strcmp(loop->name, argv[1]) != 0)
        loop++;
    if (argc != 2 || !loop->name)
        stop("usage: loops CASE");
    log_begin("program");
    MPI_Init(NULL, NULL);
    log_begin("run");
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    start_up(loop);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        log_begin("main loop");
        loop->iterate(iteration);
        log_end("main loop");
    }
    shut_down(loop);
    log_end("run");
    MPI_Finalize();
    log_end("program");
    print_log(rank, 1);
}
