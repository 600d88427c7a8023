#include "agents/net/dial.h"

#include "agents/events.h"
#include "agents/net/tcp.h"
#include "agents/net/tls.h"
#include "proto/local.h"

#include <errno.h>

static const int64_t patience = 5 * PSC_SECOND;

struct attempt {
    struct psc_dial *dial;
    const char *address;
    struct event *connecting;
    struct bufferevent *handshaking;
};

struct psc_dial {
    struct event_base *base;
    const struct psc_contact *contact;
    Psc__Endpoint *endpoint;
    struct attempt *attempts; /* one for each address */
    size_t open_attempts;
    struct psc_dial_result result;
    struct event *end;
    psc_dial_handler *handler;
    void *context;
};

static void abandon(struct attempt *attempt)
{
    g_clear_pointer(&attempt->connecting, psc_event_close);
    g_clear_pointer(&attempt->handshaking, bufferevent_free);
}

void psc_dial_cancel(struct psc_dial *dial)
{
    if (!dial)
        return;
    for (size_t i = 0; i < dial->endpoint->n_addresses; i++)
        abandon(&dial->attempts[i]);
    psc_channel_destroy(dial->result.channel);
    psc_endpoint_destroy(dial->endpoint);
    event_free(dial->end);
    g_free(dial->attempts);
    g_free(dial);
}

static void finish(struct psc_dial *dial)
{
    dial->result.refused &= !dial->result.channel && dial->open_attempts == 0;
    dial->handler(&dial->result, dial->context);
    dial->result.channel = NULL;
    psc_dial_cancel(dial);
}
PSC_CALLBACK(on_end, finish)

static void fail(struct attempt *attempt, int cause)
{
    struct psc_dial *dial = attempt->dial;

    abandon(attempt);
    dial->result.refused &= cause == ECONNREFUSED;
    if (--dial->open_attempts == 0)
        psc_timer_set(dial->end, 0);
}

static void on_handshake(struct bufferevent *stream, short events, void *context)
{
    struct attempt *attempt = context;

    if (events != BEV_EVENT_CONNECTED) {
        fail(attempt, EPROTO);
        return;
    }
    attempt->handshaking = NULL;
    attempt->dial->result.channel = psc_channel_create(stream, false);
    attempt->dial->result.address = attempt->address;
    finish(attempt->dial);
}

static void shake_hands(struct attempt *attempt)
{
    struct psc_dial *dial = attempt->dial;
    int fd = event_get_fd(attempt->connecting);
    int cause = 0;

    getsockopt(fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
    if (!cause) {
        g_clear_pointer(&attempt->connecting, event_free);
        attempt->handshaking = psc_tls_connect(dial->base, dial->contact, dial->endpoint->name, fd);
    }
    if (attempt->handshaking)
        bufferevent_setcb(attempt->handshaking, NULL, NULL, on_handshake, attempt);
    else
        fail(attempt, cause);
}
PSC_CALLBACK(on_connected, shake_hands)

static void try_addresses(struct psc_dial *dial)
{
    dial->open_attempts = dial->endpoint->n_addresses;
    psc_timer_set(dial->end, patience);
    for (size_t i = 0; i < dial->endpoint->n_addresses; i++) {
        struct attempt *attempt = &dial->attempts[i];
        *attempt = (struct attempt){.dial = dial, .address = dial->endpoint->addresses[i]};
        int fd = psc_tcp_connect(attempt->address);
        if (fd < 0) {
            fail(attempt, errno);
            continue;
        }
        attempt->connecting = event_new(dial->base, fd, EV_WRITE, on_connected, attempt);
        event_add(attempt->connecting, NULL);
    }
}

struct psc_dial *psc_dial(struct event_base *base, const struct psc_contact *contact,
                          const Psc__Endpoint *endpoint, psc_dial_handler *handler, void *context)
{
    int local = psc_local_connect(endpoint->name, SOCK_STREAM);
    bool refused = local < 0 && errno == ECONNREFUSED;
    struct psc_dial *dial = g_new(struct psc_dial, 1);

    *dial = (struct psc_dial){.base = base,
                              .contact = contact,
                              .endpoint = psc_endpoint_copy(endpoint),
                              .attempts = g_new0(struct attempt, endpoint->n_addresses),
                              .result.refused = refused,
                              .end = evtimer_new(base, on_end, dial),
                              .handler = handler,
                              .context = context};
    psc_timer_set(dial->end, 0);
    if (local >= 0) {
        evutil_make_socket_nonblocking(local);
        dial->result.channel =
            psc_channel_create(bufferevent_socket_new(base, local, BEV_OPT_CLOSE_ON_FREE), true);
    } else if (contact->has_key && endpoint->n_addresses > 0) {
        try_addresses(dial);
    }
    return dial;
}
