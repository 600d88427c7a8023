/* Small conveniences over libevent. Times are nanoseconds. */
#ifndef PSC_AGENTS_EVENTS_H
#define PSC_AGENTS_EVENTS_H

#include "common/clock.h"

#include <event2/event.h>
#include <unistd.h>

#define PSC_MS INT64_C(1000000)
#define PSC_SECOND (1000 * PSC_MS)

/* Defines `name`, an event callback that calls `function` with its context. */
#define PSC_CALLBACK(name, function)                                                               \
    static void name(evutil_socket_t fd, short events, void *context)                              \
    {                                                                                              \
        (void)fd, (void)events;                                                                    \
        function(context);                                                                         \
    }

/* For an event that only has to wake the loop. */
static inline void psc_do_nothing(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events, (void)context;
}

static inline struct timeval psc_timeval(int64_t ns)
{
    return (struct timeval){ns / PSC_SECOND, ns % PSC_SECOND / 1000};
}

static inline void psc_timer_set(struct event *timer, int64_t ns)
{
    struct timeval delay = psc_timeval(ns);

    event_add(timer, &delay);
}

/* Leaves a timer that is set as it is. */
static inline void psc_timer_ensure(struct event *timer, int64_t ns)
{
    if (!event_pending(timer, EV_TIMEOUT, NULL))
        psc_timer_set(timer, ns);
}

/* Frees an event and closes its descriptor. */
static inline void psc_event_close(struct event *event)
{
    int fd = event_get_fd(event);

    event_free(event);
    close(fd);
}

#endif
