/* Framed messages to one authenticated peer: a 32-bit big-endian length, then a Frame. */
#ifndef PSC_PROTO_CHANNEL_H
#define PSC_PROTO_CHANNEL_H

#include "proto/messages.pb-c.h"

#include <event2/bufferevent.h>
#include <stdbool.h>

enum {
    PSC_MAX_FRAME_BYTES = 64 << 20
};

/* A frame that holds `message`: PSC_FRAME(PING, ping, &ping). */
#define PSC_FRAME(CASE, field, message)                                                            \
    (&(Psc__Frame){.base = PROTOBUF_C_MESSAGE_INIT(&psc__frame__descriptor),                       \
                   .content_case = PSC__FRAME__CONTENT_##CASE,                                     \
                   .field = (message)})

struct psc_channel;

/* Either may destroy the channel. */
struct psc_channel_handlers {
    /* The frame is freed afterwards, unless psc_channel_keep_frame takes it. */
    void (*frame)(struct psc_channel *channel, const Psc__Frame *frame, void *context);
    /* The peer has gone, or sent what is no frame. Nothing follows. */
    void (*closed)(struct psc_channel *channel, void *context);
};

/* Owns `stream`. `local` says that the peer is on this host. Reads nothing until it has handlers.
 */
struct psc_channel *psc_channel_create(struct bufferevent *stream, bool local);
/* Drops what is not sent yet. Accepts NULL. */
void psc_channel_destroy(struct psc_channel *channel);

/* Borrows `handlers`. May be called again, also from a handler. */
void psc_channel_handle(struct psc_channel *channel, const struct psc_channel_handlers *handlers,
                        void *context);

/* From the frame handler: the caller now frees the frame, with psc__frame__free_unpacked. */
Psc__Frame *psc_channel_keep_frame(struct psc_channel *channel);

void psc_channel_send(struct psc_channel *channel, const Psc__Frame *frame);

/* The peer has stopped reading: whatever can be lost should not be sent. */
bool psc_channel_is_congested(const struct psc_channel *channel);
bool psc_channel_is_local(const struct psc_channel *channel);

/* The bytes of all frames that this process has received. */
uint64_t psc_channel_bytes_received(void);

#endif
