/* TCP sockets that do not block and close on exec. Failure is -1 with errno. */
#ifndef PSC_AGENTS_NET_TCP_H
#define PSC_AGENTS_NET_TCP_H

#include <glib.h>

/* Listens on a free port of every interface. Adds, as "address:port", those that another host
 * might reach. */
int psc_tcp_listen(GPtrArray *addresses);

/* Starts to connect to "address:port"; the socket becomes writable when that has ended. */
int psc_tcp_connect(const char *address);

#endif
