/* Connects to an endpoint: locally if it is on this host, else by whichever address answers first.
 */
#ifndef PSC_AGENTS_NET_DIAL_H
#define PSC_AGENTS_NET_DIAL_H

#include "agents/net/contact.h"
#include "proto/channel.h"

struct psc_dial_result {
    struct psc_channel *channel; /* the handler's; NULL on failure */
    const char *address;         /* that answered; NULL if none did, or on this host */
    bool refused;                /* on every way: nobody listens there any more */
};

/* Called once, from the loop. The dial is gone afterwards. */
typedef void psc_dial_handler(const struct psc_dial_result *result, void *context);

struct psc_dial;

/* Borrows the contact. */
struct psc_dial *psc_dial(struct event_base *base, const struct psc_contact *contact,
                          const Psc__Endpoint *endpoint, psc_dial_handler *handler, void *context);
/* Only before the handler is called. Accepts NULL. */
void psc_dial_cancel(struct psc_dial *dial);

#endif
