/* spread one|many: rank 0 waits for rank 1 at twenty call sites, for about 2% of the run each.
 * The sites are in one function, or each in its own. */
#include "tests/programs/waits/truth.h"

enum {
    SITES = 20
};
static const double delay = 0.02, quiet = 0.5;

static int event;

#define RECEIVE()                                                                                  \
    WAIT("LateSender", event, MPI_Recv(&event, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE))

#define RECEIVER(name)                                                                             \
    static __attribute__((noinline)) void name(void)                                               \
    {                                                                                              \
        RECEIVE();                                                                                 \
    }

static __attribute__((noinline)) void receive_twenty(void)
{
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
    RECEIVE();
}

RECEIVER(r1)
RECEIVER(r2)
RECEIVER(r3)
RECEIVER(r4)
RECEIVER(r5)
RECEIVER(r6)
RECEIVER(r7)
RECEIVER(r8)
RECEIVER(r9)
RECEIVER(r10)
RECEIVER(r11)
RECEIVER(r12)
RECEIVER(r13)
RECEIVER(r14)
RECEIVER(r15)
RECEIVER(r16)
RECEIVER(r17)
RECEIVER(r18)
RECEIVER(r19)
RECEIVER(r20)

static void (*const receivers[SITES])(void) = {r1,  r2,  r3,  r4,  r5,  r6,  r7,  r8,  r9,  r10,
                                               r11, r12, r13, r14, r15, r16, r17, r18, r19, r20};

int main(int argc, char **argv)
{
    join();
    if (argc != 2 || size != 2 || !(is(argv[1], "one") || is(argv[1], "many")))
        stop("usage: spread one|many, on 2 ranks");
    if (rank == 1) {
        for (event = 0; event < SITES; event++) {
            idle(delay);
            arrive(event);
            MPI_Send(&event, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        }
    } else if (is(argv[1], "one")) {
        receive_twenty();
    } else {
        for (int site = 0; site < SITES; site++)
            receivers[site]();
    }
    idle(quiet);
    print_truth(SITES);
}
