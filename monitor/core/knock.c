#include "monitor/core/knock.h"

#include "common/clock.h"
#include "monitor/core/detach.h"
#include "monitor/core/guest.h"
#include "monitor/core/loaded.h"
#include "proto/local.h"

#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    FAREWELL_MS = 2000,
    DOOR_TRIES = 200,
    NS_PER_MS = 1000000,
};

/* As "NAME=value", copied before the program can change its environment. */
static char run[2048], key[128];
static char door[108];

static void copy_variable(char *copy, size_t size, const char *name)
{
    const char *value = getenv(name);

    if (value && !*copy)
        snprintf(copy, size, "%s=%s", name, value);
}

static __attribute__((constructor)) void read_environment(void)
{
    copy_variable(run, sizeof run, PSC_RUN_VARIABLE);
    copy_variable(key, sizeof key, PSC_KEY_VARIABLE);
}

bool psc_knock_is_expected(struct psc_wishes *wishes)
{
    read_environment();
    char *item = strchr(run, ',');
    if (!item)
        return false;
    wishes->openmp = strtol(item + 1, &item, 10);
    wishes->delay = *item ? (int)strtol(item + 1, NULL, 10) : 0;
    return true;
}

static bool start_doorkeeper(int listener)
{
    const char *library = psc_object_self()->name;
    const char *slash = strrchr(library, '/');
    char path[PATH_MAX];
    char library_path[4096] = "";

    snprintf(path, sizeof path, "%.*spsc_agent", slash ? (int)(slash + 1 - library) : 0, library);
    copy_variable(library_path, sizeof library_path, "LD_LIBRARY_PATH");
    return psc_start_detached((char *[]){path, "host", NULL},
                              (char *[]){run, key, *library_path ? library_path : NULL, NULL},
                              listener);
}

/* Whoever gets the name starts the agent, and the others queue on the socket meanwhile. */
static int connect_on_other_host(uint64_t job)
{
    size_t length = strlen(door);

    snprintf(door + length, sizeof door - length, "-%" PRIx64, job);
    int listener = psc_local_listen(door, SOCK_SEQPACKET);
    if (listener >= 0) {
        int socket = psc_local_connect(door, SOCK_SEQPACKET);
        bool started = socket >= 0 && start_doorkeeper(listener);
        PSC_KEEP_ERRNO;
        close(listener);
        if (!started && socket >= 0)
            close(socket);
        return started ? socket : -1;
    }
    /* The winner may be between binding the name and listening. */
    for (int tries = 1;; tries++) {
        int socket = psc_local_connect(door, SOCK_SEQPACKET);
        if (socket >= 0 || errno != ECONNREFUSED || tries == DOOR_TRIES)
            return socket;
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS}, NULL);
    }
}

bool psc_knock_join(const struct psc_join *join, int segment)
{
    const char *name = run + sizeof PSC_RUN_VARIABLE;

    snprintf(door, sizeof door, "%.*s", (int)strcspn(name, ","), name);
    int socket = psc_local_connect(door, SOCK_SEQPACKET);
    if (socket < 0 && errno == ECONNREFUSED && *key)
        socket = connect_on_other_host(join->job);
    bool sent = socket >= 0 && psc_join_send(socket, join, segment);

    if (!sent)
        psc_warn_once("%s %u is not measured: no agent answers (%m)",
                      join->has_mpi ? "rank" : "process",
                      join->has_mpi ? join->rank : (unsigned)getpid());
    if (socket >= 0)
        close(socket);
    return sent;
}

void psc_knock_leave(const struct psc_join *join)
{
    int64_t deadline_ms = psc_now_ns() / NS_PER_MS + FAREWELL_MS;
    struct pollfd socket = {.fd = psc_local_connect(door, SOCK_SEQPACKET), .events = POLLIN};

    if (socket.fd < 0)
        return;
    for (bool waiting = psc_join_send(socket.fd, join, -1); waiting;) {
        int64_t left_ms = deadline_ms - psc_now_ns() / NS_PER_MS;
        waiting = left_ms > 0 && poll(&socket, 1, (int)left_ms) < 0 && errno == EINTR;
    }
    close(socket.fd);
}
