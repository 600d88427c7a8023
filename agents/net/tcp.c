#include "agents/net/tcp.h"

#include <arpa/inet.h>
#include <errno.h>
#include <event2/util.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <unistd.h>

enum {
    MAX_ADDRESSES = 16
};

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static int open_socket(int family)
{
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static void add_address(GPtrArray *addresses, const union address *own, int bound_family, int port)
{
    char text[INET6_ADDRSTRLEN];

    if (own->any.sa_family == AF_INET)
        g_ptr_array_add(addresses,
                        g_strdup_printf("%s:%d",
                                        inet_ntop(AF_INET, &own->v4.sin_addr, text, sizeof text),
                                        port));
    else if (own->any.sa_family == AF_INET6 && bound_family == AF_INET6 &&
             !IN6_IS_ADDR_LINKLOCAL(&own->v6.sin6_addr))
        g_ptr_array_add(addresses,
                        g_strdup_printf("[%s]:%d",
                                        inet_ntop(AF_INET6, &own->v6.sin6_addr, text, sizeof text),
                                        port));
}

int psc_tcp_listen(GPtrArray *addresses)
{
    union address bound = {0};
    socklen_t size = sizeof bound;
    struct ifaddrs *interfaces = NULL;
    int fd = open_socket(AF_INET6);

    if (fd >= 0)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    else
        fd = open_socket(AF_INET);
    if (fd < 0)
        return -1;
    /* Listening without binding takes every address and a free port. */
    if (listen(fd, SOMAXCONN) < 0 || getsockname(fd, &bound.any, &size) < 0 ||
        getifaddrs(&interfaces) < 0) {
        close(fd);
        return -1;
    }
    int port = ntohs(bound.any.sa_family == AF_INET ? bound.v4.sin_port : bound.v6.sin6_port);
    for (struct ifaddrs *each = interfaces; each && addresses->len < MAX_ADDRESSES;
         each = each->ifa_next)
        if (each->ifa_addr && (each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP)
            add_address(addresses, (const union address *)each->ifa_addr, bound.any.sa_family,
                        port);
    freeifaddrs(interfaces);
    return fd;
}

int psc_tcp_connect(const char *address)
{
    union address peer;
    int size = sizeof peer;

    if (evutil_parse_sockaddr_port(address, &peer.any, &size) < 0) {
        errno = EINVAL;
        return -1;
    }
    int fd = open_socket(peer.any.sa_family);
    if (fd < 0 || connect(fd, &peer.any, (socklen_t)size) == 0 || errno == EINPROGRESS)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}
