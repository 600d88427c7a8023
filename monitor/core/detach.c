#include "monitor/core/detach.h"

#include "monitor/core/guest.h"
#include "proto/join.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STACK_BYTES = 65536
};

struct start {
    char *const *arguments, *const *environment;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    int fd, error;
};

/* Runs in a go-between that shares our memory, while the calling thread is suspended. */
static int spawn_and_exit(void *context)
{
    struct start *start = context;
    pid_t pid;

    start->error = posix_spawn(&pid, start->arguments[0], &start->files, &start->attributes,
                               start->arguments, start->environment);
    /* An agent wakes itself if it is stopped. Until it has seen to that, each caller wakes it. */
    if (!start->error && fcntl(start->fd, F_SETSIG, SIGCONT) == 0 &&
        fcntl(start->fd, F_SETOWN, pid) == 0)
        fcntl(start->fd, F_SETFL, fcntl(start->fd, F_GETFL) | O_ASYNC);
    return 0;
}

static void describe(struct start *start, int fd)
{
    sigset_t signals;

    posix_spawn_file_actions_init(&start->files);
    posix_spawn_file_actions_adddup2(&start->files, fd, PSC_INHERITED_FD);
    for (int standard = 0; standard < PSC_INHERITED_FD; standard++)
        posix_spawn_file_actions_addopen(&start->files, standard, "/dev/null", O_RDWR, 0);
    posix_spawnattr_init(&start->attributes);
    posix_spawnattr_setflags(&start->attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&start->attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&start->attributes, &signals);
}

/* The agent closes the other descriptors itself, first thing: older C libraries cannot here. */
bool psc_start_detached(char *const *arguments, char *const *environment, int fd)
{
    struct start start = {
        .arguments = arguments, .environment = environment, .fd = fd, .error = ENOMEM};
    char *stack = psc_allocate(STACK_BYTES);
    sigset_t all;
    sigset_t before;

    if (!stack)
        return false;
    describe(&start, fd);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    /* With no exit signal, only a wait with __WCLONE sees the go-between. */
    pid_t pid = clone(spawn_and_exit, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, &start);
    if (pid > 0)
        waitpid(pid, NULL, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    posix_spawn_file_actions_destroy(&start.files);
    posix_spawnattr_destroy(&start.attributes);
    free(stack);
    errno = start.error;
    return !start.error;
}
