/* marks CASE: an MPI program that marks its phases and regions. */
#include "phases.h"

#include <mpi.h>
#include <psc.h>

#define WORLD MPI_COMM_WORLD

enum {
    STEPS = 20,
    WARM_UP = 5
};

static int rank, value;

static void late_sum(void)
{
    work(rank == 1 ? 6 : 2);
    TIMED(MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_SUM, WORLD));
}

static void late_barrier(void)
{
    work(rank == 0 ? 4 : 1);
    TIMED(MPI_Barrier(WORLD));
}

static void late_broadcast(double milliseconds)
{
    work(rank == 0 ? milliseconds : 0);
    TIMED(MPI_Bcast(&value, 1, MPI_INT, 0, WORLD));
}

static void late_message(void)
{
    work(rank == 0 ? 16 : 0);
    if (rank == 0)
        TIMED(MPI_Send(&rank, 1, MPI_INT, 1, 0, WORLD));
    else
        TIMED(MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE));
}

static void begin_phase(const char *name)
{
    psc_phase_begin(name);
    log_begin(name);
}

static void end_phase(const char *name)
{
    log_end(name);
    psc_phase_end(name);
}

/* A late root before the steps, a late sender in the first of them, and two waits in each. */
static void nested(void)
{
    late_broadcast(80);
    for (int step = 0; step < STEPS; step++) {
        if (step == WARM_UP)
            log_begin("warm");
        begin_phase("Step");
        if (step < WARM_UP)
            late_message();
        late_sum();
        psc_region_begin("Solver");
        log_begin("Solver");
        late_barrier();
        log_end("Solver");
        psc_region_end("Solver");
        end_phase("Step");
    }
    log_end("warm");
}

/* One call site, which waits only outside the phase. */
static void shared_site(void)
{
    for (int step = 0; step < STEPS; step++) {
        late_broadcast(5);
        begin_phase("Step");
        late_broadcast(0);
        late_sum();
        end_phase("Step");
    }
}

static void pcontrol(void)
{
    for (int step = 0; step < STEPS; step++) {
        late_barrier();
        MPI_Pcontrol(1);
        log_begin("MPI_Pcontrol");
        MPI_Pcontrol(2);
        late_sum();
        log_end("MPI_Pcontrol");
        MPI_Pcontrol(0);
    }
}

static void unbalanced(void)
{
    psc_phase_end("never begun");
    psc_region_end("never begun");
    MPI_Pcontrol(0);
    psc_phase_begin(NULL);
    psc_phase_end(NULL);
    begin_phase("crossed");
    late_broadcast(30);
    begin_phase("never ended");
    late_broadcast(30);
    end_phase("crossed");
    psc_phase_end("crossed");
    for (int step = 0; step < STEPS; step++)
        late_sum();
    log_end("never ended");
}

static void recursive(void)
{
    for (int step = 0; step < STEPS; step++) {
        begin_phase("Step");
        psc_phase_begin("Step");
        late_sum();
        psc_phase_end("Step");
        late_barrier();
        end_phase("Step");
    }
}

/* The names come from one buffer, and the ranks meet them in different orders. */
static void names(void)
{
    static const char *const texts[] = {"<a href=\"x\">&amp;']]>", "größe %s\t1"};
    char name[64];

    for (int i = 0; i < 2; i++) {
        snprintf(name, sizeof name, "%s", texts[(i + rank) % 2]);
        psc_region_begin(name);
        work((i + rank) % 2 ? 60 : 20);
        psc_region_end(name);
    }
}

/* More names than any table holds, and a very long one. */
static void too_many(void)
{
    static char name[100000];

    memset(name, 'x', sizeof name - 1);
    for (int i = 0; i < 10000; i++) {
        psc_region_begin(name);
        psc_region_end(name);
        snprintf(name, sizeof name, "region %d", i);
    }
    for (int step = 0; step < STEPS; step++)
        late_sum();
}

static const struct marking {
    const char *name;
    void (*run)(void);
} markings[] = {
    {"nested", nested},       {"shared_site", shared_site},
    {"pcontrol", pcontrol},   {"unbalanced", unbalanced},
    {"recursive", recursive}, {"names", names},
    {"too_many", too_many},   {NULL, NULL},
};

int main(int argc, char **argv)
{
    const struct marking *marking = markings;

    while (argc == 2 && marking->name && strcmp(marking->name, argv[1]) != 0)
        marking++;
    if (argc != 2 || !marking->name)
        stop("usage: marks CASE");
    MPI_Init(NULL, NULL);
    log_begin("run");
    MPI_Comm_rank(WORLD, &rank);
    marking->run();
    log_end("run");
    print_log(rank, 1);
    MPI_Finalize();
}
