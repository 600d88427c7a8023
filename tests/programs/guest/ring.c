/* A small program for the tests of launching, loading, symbols and endings, on any number of
 * ranks. */
#include "tests/programs/guest/ledger.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

__attribute__((noinline)) static void pass_on(int *value)
{
    MPI_Request request;
    const int sent = *value;

    COUNTED(INTS(1), MPI_Irecv, value, 1, MPI_INT, previous, 0, WORLD, &request);
    COUNTED(INTS(1), MPI_Send, &sent, 1, MPI_INT, next, 0, WORLD);
    CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
}

static void ring(void)
{
    int value = datum(rank, 0), sum;

    for (int i = 0; i < 5 * ranks; i++)
        pass_on(&value);
    CHECK(value == datum(rank, 0));
    COUNTED(INTS(1), MPI_Allreduce, &value, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    say("sum %d", sum);
}

static void echo_input(void)
{
    char text[64] = "";

    if (rank == 0)
        CHECK(fgets(text, sizeof text, stdin) != NULL);
    COUNTED(sizeof text, MPI_Bcast, text, sizeof text, MPI_CHAR, 0, WORLD);
    say("read %.5s", text);
}

/* The second job of the run is a child of the first. */
static void spawn(void)
{
    char path[PATH_MAX] = "", *arguments[] = {"spawn", NULL};
    int value = datum(rank, 0);
    MPI_Comm relatives;

    MPI_Comm_get_parent(&relatives);
    if (relatives == MPI_COMM_NULL) {
        CHECK(readlink("/proc/self/exe", path, sizeof path - 1) > 0);
        CALL(MPI_Comm_spawn, path, arguments, 1, MPI_INFO_NULL, 0, WORLD, &relatives,
             MPI_ERRCODES_IGNORE);
        COUNTED(INTS(1), MPI_Send, &value, 1, MPI_INT, 0, 0, relatives);
    } else {
        COUNTED(INTS(1), MPI_Recv, &value, 1, MPI_INT, 0, 0, relatives, MPI_STATUS_IGNORE);
        say("child got %d", value);
    }
    CALL(MPI_Comm_disconnect, &relatives);
}

static void show_setting(void)
{
    const char *setting = getenv("SETTING");

    say("setting %s", setting ? setting : "unset");
}

/* Saves the account so far and makes the file ready.RANK. Rank 0 returns once the test has made
 * the file "go". */
static void hold(void)
{
    char name[32];

    ledger_save();
    snprintf(name, sizeof name, "ready.%d", rank);
    FILE *ready = fopen(name, "w");
    CHECK(ready && fclose(ready) == 0);
    while (rank == 0 && access("go", F_OK) != 0)
        usleep(10000);
}

/* The other ranks are inside MPI when the end comes, waiting for a message that nobody sends. */
static void hold_for_good(void)
{
    hold();
    if (rank != 0)
        MPI_Probe(0, 1, WORLD, MPI_STATUS_IGNORE);
}

static void call_abort(void)
{
    hold_for_good();
    MPI_Abort(WORLD, 7);
}

static void get_killed(void)
{
    hold_for_good();
    raise(SIGKILL);
}

static void exit_early(void)
{
    hold_for_good();
    exit(3);
}

const struct mode modes[] = {
    {"ring", ring},       {"echo_input", echo_input}, {"show_setting", show_setting},
    {"hold", hold},       {"abort", call_abort},      {"killed", get_killed},
    {"exit", exit_early}, {"spawn", spawn},           {NULL, NULL}};
