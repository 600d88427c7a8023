#include "agents/net/acceptor.h"

#include "agents/events.h"

#include <errno.h>
#include <glib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

struct psc_acceptor {
    struct event *readable, *pause;
    psc_accept_handler *handler;
    void *context;
};

/* Not sooner, so that the program is launched with the limit that the user set. */
static void allow_more_descriptors(void)
{
    static bool done;
    struct rlimit limit;

    if (!done && getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    done = true;
}

static bool accept_one(struct psc_acceptor *acceptor)
{
    int fd = accept4(event_get_fd(acceptor->readable), NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

    if (fd >= 0) {
        allow_more_descriptors();
        acceptor->handler(fd, acceptor->context);
    } else if (errno != EAGAIN && errno != ECONNABORTED) {
        /* Out of descriptors, the socket would stay readable and we would spin. */
        event_del(acceptor->readable);
        psc_timer_set(acceptor->pause, 100 * PSC_MS);
    }
    return fd >= 0;
}
PSC_CALLBACK(on_readable, accept_one)

static void resume(struct psc_acceptor *acceptor)
{
    event_add(acceptor->readable, NULL);
}
PSC_CALLBACK(on_pause_over, resume)

struct psc_acceptor *psc_acceptor_create(struct event_base *base, int listener,
                                         psc_accept_handler *handler, void *context)
{
    struct psc_acceptor *acceptor = g_new(struct psc_acceptor, 1);

    *acceptor = (struct psc_acceptor){
        event_new(base, listener, EV_READ | EV_PERSIST, on_readable, acceptor),
        evtimer_new(base, on_pause_over, acceptor), handler, context};
    resume(acceptor);
    return acceptor;
}

void psc_acceptor_destroy(struct psc_acceptor *acceptor)
{
    if (!acceptor)
        return;
    psc_event_close(acceptor->readable);
    event_free(acceptor->pause);
    g_free(acceptor);
}

void psc_acceptor_drain(struct psc_acceptor *acceptor)
{
    for (int taken = 0; taken < SOMAXCONN && accept_one(acceptor); taken++)
        continue;
}
