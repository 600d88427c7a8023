/* communicators KIND: a late sender, a late root and a late rank in an allreduce, all on a derived
 * communicator. The world's upper half is late, and each of its ranks has one partner below. */
#include "tests/programs/waits/truth.h"

enum {
    ROUNDS = 2,
    WAITS = 3
};
static const double delay = 0.06;

static bool late;
static int pair;

static MPI_Comm split_reversed(void)
{
    MPI_Comm comm;

    MPI_Comm_split(MPI_COMM_WORLD, pair, -rank, &comm);
    return comm;
}

/* Only the members take part, so ranks differ in how many communicators they have made. */
static MPI_Comm from_group(void)
{
    MPI_Group world, group;
    MPI_Comm comm;

    MPI_Comm_group(MPI_COMM_WORLD, &world);
    if (late) {
        MPI_Group_incl(world, 1, &rank, &group);
        MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comm);
    }
    MPI_Group_incl(world, 2, (int[]){pair + size / 2, pair}, &group);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comm);
    return comm;
}

static MPI_Comm create(const char *kind)
{
    MPI_Comm comm = MPI_COMM_NULL;
    int partner = (rank + size / 2) % size;

    if (is(kind, "split"))
        comm = split_reversed();
    else if (is(kind, "dup"))
        MPI_Comm_dup(split_reversed(), &comm);
    else if (is(kind, "cart"))
        MPI_Cart_create(split_reversed(), 1, (int[]){2}, (int[]){0}, 0, &comm);
    else if (is(kind, "create_group"))
        comm = from_group();
    else if (is(kind, "inter"))
        MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, partner, 0, &comm);
    else
        stop("unknown kind of communicator");
    return comm;
}

/* Pairs differ in their delay, so that mixing them up changes the result. */
static void arrive_late(int event)
{
    idle(delay * (1 + pair));
    arrive(event);
}

/* The early message on the twin has the same ranks and tag as the late one. */
static void be_late(MPI_Comm comm, MPI_Comm twin, bool inter, int event)
{
    int value = 1, sum, partner = inter ? 0 : 1;

    MPI_Send(&value, 1, MPI_INT, partner, 0, twin);
    arrive_late(event);
    MPI_Send(&value, 1, MPI_INT, partner, 0, comm);
    arrive_late(event + 1);
    MPI_Bcast(&value, 1, MPI_INT, inter ? MPI_ROOT : 0, comm);
    arrive_late(event + 2);
    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, comm);
}

static void be_early(MPI_Comm comm, MPI_Comm twin, int event)
{
    int value, sum;

    WAIT("LateSender", event, MPI_Recv(&value, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE));
    MPI_Recv(&value, 1, MPI_INT, 0, 0, twin, MPI_STATUS_IGNORE);
    WAIT("LateRoot", event + 1, MPI_Bcast(&value, 1, MPI_INT, 0, comm));
    WAIT("WaitAtNxN", event + 2, MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, comm));
}

int main(int argc, char **argv)
{
    join();
    if (argc != 2 || size % 2 != 0)
        stop("usage: communicators KIND, on an even number of ranks");
    late = rank >= size / 2;
    pair = rank % (size / 2);
    MPI_Comm comm = create(argv[1]), twin = create(argv[1]);

    meet();
    for (int round = 0; round < ROUNDS; round++) {
        int event = (pair * ROUNDS + round) * WAITS;

        if (late)
            be_late(comm, twin, is(argv[1], "inter"), event);
        else
            be_early(comm, twin, event);
    }
    print_truth(size / 2 * ROUNDS * WAITS);
}
