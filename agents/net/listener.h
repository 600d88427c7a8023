/* Where an agent can be reached: by its own user on this host and, if the run has a key, by a
 * holder of that key over TCP. */
#ifndef PSC_AGENTS_NET_LISTENER_H
#define PSC_AGENTS_NET_LISTENER_H

#include "agents/net/contact.h"
#include "proto/channel.h"

/* Gets the first frame of each authenticated peer. It owns the channel if it returns true, and must
 * then have given it new handlers. */
typedef bool psc_greeting_handler(struct psc_channel *channel, const Psc__Frame *frame,
                                  void *context);

struct psc_listener;

/* Borrows the contact. A NULL name makes one up. */
struct psc_listener *psc_listener_create(struct event_base *base, const struct psc_contact *contact,
                                         const char *name, psc_greeting_handler *handler,
                                         void *context, GError **error);
/* Accepts NULL. */
void psc_listener_destroy(struct psc_listener *listener);

/* Takes in whoever is waiting, and says whether anyone has yet to greet. */
bool psc_listener_is_expecting(struct psc_listener *listener);

Psc__Endpoint *psc_listener_endpoint(const struct psc_listener *listener);

#endif
