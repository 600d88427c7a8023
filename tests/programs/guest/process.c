/* What a program can notice of its own process: children, descriptors, signals and memory. */
#include "tests/programs/guest/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
enum {
    DESCRIPTORS = 256,
    BATCH = 500
};

static void meet(void)
{
    int members = 1;

    COUNTED(INTS(1), MPI_Allreduce, MPI_IN_PLACE, &members, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK(members == ranks);
}

static size_t count_matches(const char *pattern)
{
    glob_t matches;

    CHECK(glob(pattern, 0, NULL, &matches) == 0);
    const size_t count = matches.gl_pathc;
    globfree(&matches);
    return count;
}

/* A field of /proc/self/status, valid until the next call. */
static const char *own_status(const char *field)
{
    static char line[256];
    FILE *status = fopen("/proc/self/status", "r");

    CHECK(status != NULL);
    do
        CHECK(fgets(line, sizeof line, status) != NULL);
    while (strncmp(line, field, strlen(field)) != 0);
    fclose(status);
    line[strcspn(line, "\n")] = '\0';
    return line + strlen(field);
}

static void check_no_child(void)
{
    CHECK(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
}

static void inventory(void)
{
    meet();
    check_no_child();
    say("%zu descriptors", count_matches("/proc/self/fd/*"));
    say("threads%s", own_status("Threads:"));
    say("blocked signals%s", own_status("SigBlk:"));
    say("caught signals%s", own_status("SigCgt:"));
    for (int number = 1; number < SIGSYS; number++) {
        struct sigaction action;

        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            say("ignores signal %d", number);
    }
    say("processors%s", own_status("Cpus_allowed_list:"));
}

/* A child that ends with exit runs the tool's destructors too. */
static void children(void)
{
    char line[32];
    int status;

    meet();
    const pid_t child = fork();
    if (child == 0)
        exit(5);
    CHECK(wait(&status) == child && WIFEXITED(status) && WEXITSTATUS(status) == 5);
    meet();
    status = system("exit 6"); /* NOLINT(cert-env33-c): the call under test */
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 6);
    FILE *output = popen("env echo hello 2>&1", "r"); /* NOLINT(cert-env33-c) */
    CHECK(output && fgets(line, sizeof line, output) && strcmp(line, "hello\n") == 0);
    CHECK(pclose(output) == 0);
    check_no_child();
    meet();
}

/* Gives every free descriptor to the file "reused", which nobody is to write to. */
static void take_free_descriptors(void)
{
    int descriptor;

    do
        descriptor = open("reused", O_WRONLY | O_CREAT | O_APPEND, 0600);
    while (descriptor >= 0 && descriptor < DESCRIPTORS);
    CHECK(descriptor >= 0);
}

static void take_all_descriptors(void)
{
    closefrom(STDERR_FILENO + 1);
    take_free_descriptors();
}

/* MPI's own descriptors can be taken from it only after MPI_Finalize. */
static void descriptors(void)
{
    take_free_descriptors();
    meet();
    atexit(take_all_descriptors);
}

static volatile sig_atomic_t ticks;

static void tick(int number)
{
    (void)number;
    ticks++;
}

static void compute(double seconds)
{
    for (const double start = MPI_Wtime(); MPI_Wtime() - start < seconds;)
        continue;
}

/* Rank 0 is late long enough for the tool to refine its search. A signal would cut poll short. */
static void undisturbed_sleep(void)
{
    for (int i = 0; i < 40; i++) {
        if (rank == 0)
            compute(0.01);
        CHECK(poll(NULL, 0, rank == 0 ? 10 : 2) == 0);
        meet();
    }
}

/* The program's own profiling timer, firing inside MPI calls. */
static void own_timer(void)
{
    const struct sigaction action = {.sa_handler = tick};
    const struct itimerval often = {{0, 500}, {0, 500}}, never = {{0, 0}, {0, 0}};
    int out = 0, in;

    CHECK(sigaction(SIGPROF, &action, NULL) == 0 && setitimer(ITIMER_PROF, &often, NULL) == 0);
    while (ticks < 25)
        COUNTED(INTS(2), MPI_Sendrecv, &out, 1, MPI_INT, rank, 0, &in, 1, MPI_INT, rank, 0, WORLD,
                MPI_STATUS_IGNORE);
    CHECK(setitimer(ITIMER_PROF, &never, NULL) == 0);
    meet();
}

static void exchange_batch(int first_tag)
{
    static MPI_Request requests[2 * BATCH];
    static int out[BATCH], in[BATCH];

    for (int i = 0; i < BATCH; i++)
        COUNTED(INTS(1), MPI_Irecv, &in[i], 1, MPI_INT, rank, first_tag + i, WORLD, &requests[i]);
    for (int i = 0; i < BATCH; i++) {
        out[i] = first_tag + i;
        COUNTED(INTS(1), MPI_Isend, &out[i], 1, MPI_INT, rank, out[i], WORLD, &requests[BATCH + i]);
    }
    CALL(MPI_Waitall, 2 * BATCH, requests, MPI_STATUSES_IGNORE);
    CHECK(memcmp(in, out, sizeof in) == 0);
}

static void use_new_communicators(void)
{
    MPI_Comm comms[25];
    int out = 0, in;

    for (int i = 0; i < LENGTH(comms); i++) {
        CALL(MPI_Comm_dup, MPI_COMM_SELF, &comms[i]);
        COUNTED(INTS(2), MPI_Sendrecv, &out, 1, MPI_INT, 0, 0, &in, 1, MPI_INT, 0, 0, comms[i],
                MPI_STATUS_IGNORE);
        CALL(MPI_Barrier, comms[i]);
    }
    for (int i = 0; i < LENGTH(comms); i++)
        CALL(MPI_Comm_free, &comms[i]);
}

/* A rank is its own peer, which takes the same time however the ranks are scheduled. */
static long resident_kib_after(int first_batch, int end_batch)
{
    for (int batch = first_batch; batch < end_batch; batch++) {
        exchange_batch(batch * BATCH);
        use_new_communicators();
    }
    return strtol(own_status("VmRSS:"), NULL, 10);
}

/* Adds to the file "growth" how many KiB a million tags and 50,000 communicators cost, after a
 * quarter as many have filled any table of fixed size. */
static void memory(void)
{
    const long before = resident_kib_after(0, 500), after = resident_kib_after(500, 2500);
    FILE *growth = fopen("growth", "a");

    CHECK(growth && fprintf(growth, "%ld\n", after - before) > 0 && fclose(growth) == 0);
}

const struct mode modes[] = {{"inventory", inventory},
                             {"children", children},
                             {"descriptors", descriptors},
                             {"undisturbed_sleep", undisturbed_sleep},
                             {"own_timer", own_timer},
                             {"memory", memory},
                             {NULL, NULL}};
