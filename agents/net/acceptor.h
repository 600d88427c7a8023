/* Takes connections from a listening socket, one at a time so that a flood starves nothing else. */
#ifndef PSC_AGENTS_NET_ACCEPTOR_H
#define PSC_AGENTS_NET_ACCEPTOR_H

#include <event2/event.h>

/* Owns `fd`, which does not block and closes on exec. */
typedef void psc_accept_handler(int fd, void *context);

struct psc_acceptor;

/* Owns `listener`. */
struct psc_acceptor *psc_acceptor_create(struct event_base *base, int listener,
                                         psc_accept_handler *handler, void *context);
/* Accepts NULL. */
void psc_acceptor_destroy(struct psc_acceptor *acceptor);

/* Takes all that are waiting, but not a flood without end. */
void psc_acceptor_drain(struct psc_acceptor *acceptor);

#endif
