/* Sockets between the processes of one user on one host. Their names are abstract, so no file is
 * ever left behind. Needs libc alone. Descriptors close on exec; failure is -1 with errno. */
#ifndef PSC_PROTO_LOCAL_H
#define PSC_PROTO_LOCAL_H

#include <sys/types.h>

/* `type` is SOCK_STREAM or SOCK_SEQPACKET. The listener does not block. */
int psc_local_listen(const char *name, int type);

/* Gives up after a second, as do later sends. Refuses a listener of another user. */
int psc_local_connect(const char *name, int type);

/* The process at the other end, or -1 if it belongs to another user. */
pid_t psc_local_peer(int socket);

#endif
