/* TLS 1.3 with the run's key as the only credential. */
#ifndef PSC_AGENTS_NET_TLS_H
#define PSC_AGENTS_NET_TLS_H

#include "agents/net/contact.h"

#include <event2/bufferevent.h>

/* Each returns a stream that reports BEV_EVENT_CONNECTED once the peer has proved that it holds the
 * key, or NULL. Both sides must give the listener's name: hosts can share private addresses, so a
 * connection may reach another agent of the run. Each borrows the contact and owns `fd`. */
struct bufferevent *psc_tls_accept(struct event_base *base, const struct psc_contact *contact,
                                   const char *name, int fd);
struct bufferevent *psc_tls_connect(struct event_base *base, const struct psc_contact *contact,
                                    const char *name, int fd);

#endif
