#include "proto/channel.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <glib.h>

enum {
    CONGESTED_BYTES = 4 << 20
};

struct psc_channel {
    struct bufferevent *stream;
    const struct psc_channel_handlers *handlers;
    void *context;
    Psc__Frame *frame; /* being handled */
    bool local, reading, destroyed;
};

static uint64_t bytes_received;

static void report_closed(struct psc_channel *channel)
{
    bufferevent_disable(channel->stream, EV_READ | EV_WRITE);
    bufferevent_setcb(channel->stream, NULL, NULL, NULL, NULL);
    channel->handlers->closed(channel, channel->context);
}

/* 1 if a frame was taken from the input, 0 if it is not all there, -1 if it is bad. */
static int take_frame(struct evbuffer *input, Psc__Frame **frame)
{
    uint32_t length;

    if (evbuffer_copyout(input, &length, sizeof length) < (ssize_t)sizeof length)
        return 0;
    length = GUINT32_FROM_BE(length);
    if (length > PSC_MAX_FRAME_BYTES)
        return -1;
    size_t size = sizeof length + length;
    if (evbuffer_get_length(input) < size)
        return 0;
    *frame =
        psc__frame__unpack(NULL, length, evbuffer_pullup(input, (ssize_t)size) + sizeof length);
    evbuffer_drain(input, size);
    bytes_received += size;
    return *frame ? 1 : -1;
}

static void on_readable(struct bufferevent *stream, void *context)
{
    struct psc_channel *channel = context;
    int taken = 0;

    channel->reading = true;
    while (!channel->destroyed &&
           (taken = take_frame(bufferevent_get_input(stream), &channel->frame)) > 0) {
        channel->handlers->frame(channel, channel->frame, channel->context);
        if (channel->frame)
            psc__frame__free_unpacked(psc_channel_keep_frame(channel), NULL);
    }
    channel->reading = false;
    if (channel->destroyed)
        psc_channel_destroy(channel);
    else if (taken < 0)
        report_closed(channel);
}

static void on_event(struct bufferevent *stream, short events, void *context)
{
    (void)stream;
    if (events & (BEV_EVENT_EOF | BEV_EVENT_ERROR))
        report_closed(context);
}

struct psc_channel *psc_channel_create(struct bufferevent *stream, bool local)
{
    struct psc_channel *channel = g_new0(struct psc_channel, 1);

    channel->stream = stream;
    channel->local = local;
    bufferevent_set_max_single_read(stream, 1 << 20);
    bufferevent_set_max_single_write(stream, 1 << 20);
    return channel;
}

void psc_channel_destroy(struct psc_channel *channel)
{
    if (!channel)
        return;
    channel->destroyed = true;
    if (channel->reading)
        return;
    bufferevent_free(channel->stream);
    g_free(channel);
}

void psc_channel_handle(struct psc_channel *channel, const struct psc_channel_handlers *handlers,
                        void *context)
{
    channel->handlers = handlers;
    channel->context = context;
    bufferevent_setcb(channel->stream, on_readable, NULL, on_event, channel);
    bufferevent_enable(channel->stream, EV_READ | EV_WRITE);
}

Psc__Frame *psc_channel_keep_frame(struct psc_channel *channel)
{
    return g_steal_pointer(&channel->frame);
}

void psc_channel_send(struct psc_channel *channel, const Psc__Frame *frame)
{
    uint32_t length = (uint32_t)psc__frame__get_packed_size(frame);
    g_autofree uint32_t *bytes = g_malloc(sizeof length + length);

    bytes[0] = GUINT32_TO_BE(length);
    psc__frame__pack(frame, (uint8_t *)&bytes[1]);
    bufferevent_write(channel->stream, bytes, sizeof length + length);
}

bool psc_channel_is_congested(const struct psc_channel *channel)
{
    return evbuffer_get_length(bufferevent_get_output(channel->stream)) > CONGESTED_BYTES;
}

bool psc_channel_is_local(const struct psc_channel *channel)
{
    return channel->local;
}

uint64_t psc_channel_bytes_received(void)
{
    return bytes_received;
}
