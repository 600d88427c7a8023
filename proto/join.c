#include "proto/join.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union attachment {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

bool psc_join_send(int socket, const struct psc_join *join, int segment)
{
    union attachment attachment = {.bytes = {0}};
    struct iovec content = {(void *)join, sizeof *join};
    struct msghdr message = {.msg_iov = &content, .msg_iovlen = 1};
    ssize_t sent;

    if (segment >= 0) {
        attachment.header.cmsg_len = CMSG_LEN(sizeof segment);
        attachment.header.cmsg_level = SOL_SOCKET;
        attachment.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&attachment.header), &segment, sizeof segment);
        message.msg_control = &attachment;
        message.msg_controllen = sizeof attachment;
    }
    sent = TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL));
    return sent == sizeof *join;
}

int psc_join_receive(int socket, struct psc_join *join, int *segment)
{
    union attachment attachment;
    struct iovec content = {join, sizeof *join};
    /* With room for exactly one descriptor, the kernel closes any others. */
    struct msghdr message = {.msg_iov = &content,
                             .msg_iovlen = 1,
                             .msg_control = &attachment,
                             .msg_controllen = CMSG_LEN(sizeof *segment)};
    ssize_t received = recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);

    *segment = -1;
    if (received < 0)
        return errno == EAGAIN ? 0 : -1;
    if (CMSG_FIRSTHDR(&message) && attachment.header.cmsg_type == SCM_RIGHTS &&
        attachment.header.cmsg_len == CMSG_LEN(sizeof *segment))
        memcpy(segment, CMSG_DATA(&attachment.header), sizeof *segment);
    if (received == sizeof *join && !(message.msg_flags & MSG_TRUNC) &&
        join->version == PSC_PROTOCOL_VERSION) {
        join->problem[sizeof join->problem - 1] = '\0';
        return 1;
    }
    if (*segment >= 0)
        close(*segment);
    *segment = -1;
    return -1;
}
