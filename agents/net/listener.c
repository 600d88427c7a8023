#include "agents/net/listener.h"

#include "agents/events.h"
#include "agents/net/acceptor.h"
#include "agents/net/tcp.h"
#include "agents/net/tls.h"
#include "common/error.h"
#include "proto/local.h"

#include <errno.h>

/* When there are too many strangers, the one that has had the longest to prove itself goes. */
enum {
    MAX_STRANGERS = 256
};
static const int64_t time_to_authenticate = 5 * PSC_SECOND;
static const int64_t time_to_greet = 30 * PSC_SECOND;

struct psc_listener {
    struct event_base *base;
    const struct psc_contact *contact;
    Psc__Endpoint *endpoint;
    struct psc_acceptor *local, *tcp;
    GQueue strangers, guests; /* struct visitor: before and after authentication */
    psc_greeting_handler *handler;
    void *context;
};

struct visitor {
    GList link;
    GQueue *queue;
    struct psc_listener *listener;
    struct bufferevent *stream; /* of a stranger */
    struct psc_channel *channel;
    struct event *deadline;
};

static void dismiss(struct visitor *visitor)
{
    g_queue_unlink(visitor->queue, &visitor->link);
    if (visitor->stream)
        bufferevent_free(visitor->stream);
    psc_channel_destroy(visitor->channel);
    event_free(visitor->deadline);
    g_free(visitor);
}
PSC_CALLBACK(on_deadline, dismiss)

static struct visitor *admit(struct psc_listener *listener, GQueue *queue, int64_t patience)
{
    struct visitor *visitor = g_new0(struct visitor, 1);

    visitor->link.data = visitor;
    visitor->queue = queue;
    visitor->listener = listener;
    visitor->deadline = evtimer_new(listener->base, on_deadline, visitor);
    psc_timer_set(visitor->deadline, patience);
    g_queue_push_tail_link(queue, &visitor->link);
    return visitor;
}

static void on_greeting(struct psc_channel *channel, const Psc__Frame *frame, void *context)
{
    struct visitor *visitor = context;

    if (visitor->listener->handler(channel, frame, visitor->listener->context))
        visitor->channel = NULL;
    dismiss(visitor);
}

static void on_closed(struct psc_channel *channel, void *context)
{
    (void)channel;
    dismiss(context);
}

static void await_greeting(struct psc_listener *listener, struct bufferevent *stream, bool local)
{
    static const struct psc_channel_handlers handlers = {on_greeting, on_closed};
    struct visitor *visitor = admit(listener, &listener->guests, time_to_greet);

    visitor->channel = psc_channel_create(stream, local);
    psc_channel_handle(visitor->channel, &handlers, visitor);
}

static void on_local(int fd, void *context)
{
    struct psc_listener *listener = context;

    if (psc_local_peer(fd) < 0)
        close(fd);
    else
        await_greeting(listener, bufferevent_socket_new(listener->base, fd, BEV_OPT_CLOSE_ON_FREE),
                       true);
}

static void on_handshake(struct bufferevent *stream, short events, void *context)
{
    struct visitor *visitor = context;

    (void)stream;
    if (events == BEV_EVENT_CONNECTED)
        await_greeting(visitor->listener, g_steal_pointer(&visitor->stream), false);
    dismiss(visitor);
}

static void on_tcp(int fd, void *context)
{
    struct psc_listener *listener = context;
    struct bufferevent *stream =
        psc_tls_accept(listener->base, listener->contact, listener->endpoint->name, fd);

    if (!stream)
        return;
    if (listener->strangers.length == MAX_STRANGERS)
        dismiss(g_queue_peek_head(&listener->strangers));
    struct visitor *visitor = admit(listener, &listener->strangers, time_to_authenticate);
    visitor->stream = stream;
    bufferevent_setcb(stream, NULL, NULL, on_handshake, visitor);
}

struct psc_listener *psc_listener_create(struct event_base *base, const struct psc_contact *contact,
                                         const char *name, psc_greeting_handler *handler,
                                         void *context, GError **error)
{
    g_autofree char *own_name = name ? g_strdup(name) : psc_unique_name();
    g_autoptr(GPtrArray) addresses = g_ptr_array_new_with_free_func(g_free);
    int local = psc_local_listen(own_name, SOCK_STREAM);
    int tcp = local >= 0 && contact->has_key ? psc_tcp_listen(addresses) : -1;

    if (local < 0 || (contact->has_key && tcp < 0)) {
        psc_fail(error, "cannot open a socket for the agents: %s", g_strerror(errno));
        if (local >= 0)
            close(local);
        return NULL;
    }
    struct psc_listener *listener = g_new0(struct psc_listener, 1);
    listener->base = base;
    listener->contact = contact;
    listener->endpoint = psc_endpoint_create(own_name, (char **)addresses->pdata, addresses->len);
    listener->handler = handler;
    listener->context = context;
    listener->local = psc_acceptor_create(base, local, on_local, listener);
    listener->tcp = tcp >= 0 ? psc_acceptor_create(base, tcp, on_tcp, listener) : NULL;
    return listener;
}

void psc_listener_destroy(struct psc_listener *listener)
{
    if (!listener)
        return;
    while (listener->strangers.head)
        dismiss(listener->strangers.head->data);
    while (listener->guests.head)
        dismiss(listener->guests.head->data);
    psc_acceptor_destroy(listener->local);
    psc_acceptor_destroy(listener->tcp);
    psc_endpoint_destroy(listener->endpoint);
    g_free(listener);
}

bool psc_listener_is_expecting(struct psc_listener *listener)
{
    psc_acceptor_drain(listener->local);
    if (listener->tcp)
        psc_acceptor_drain(listener->tcp);
    return listener->strangers.length + listener->guests.length > 0;
}

Psc__Endpoint *psc_listener_endpoint(const struct psc_listener *listener)
{
    return listener->endpoint;
}
