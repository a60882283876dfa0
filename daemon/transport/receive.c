#include "daemon/transport/receive.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void call_recvmsg(int socket, struct iovec part, int most_fds, int flags, struct received *received)
{
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(MAX_FDS_A_MESSAGE * sizeof(int))];
    } control;
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = CMSG_LEN((size_t)most_fds * sizeof(int))};
    received->size = recvmsg(socket, &message, MSG_CMSG_CLOEXEC | flags);
    received->fd_count = 0;
    received->lost_fds = received->size > 0 && (message.msg_flags & MSG_CTRUNC);
    if (received->size > 0 && CMSG_FIRSTHDR(&message) && control.header.cmsg_type == SCM_RIGHTS) {
        received->fd_count = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(received->fds, CMSG_DATA(&control.header), received->fd_count * sizeof(int));
    }
}

/* A real read would drop the descriptors that do not fit. A peek gives copies of them and leaves the
 * originals in the socket, so a peek comes first whenever they might not fit. */
bool receive(int socket, void *bytes, size_t size, int most_fds, struct received *received)
{
    if (most_fds < MAX_FDS_A_MESSAGE) {
        call_recvmsg(socket, (struct iovec){bytes, size}, most_fds, MSG_PEEK, received);
        while (received->fd_count)
            close(received->fds[--received->fd_count]);
        if (received->size <= 0 || received->lost_fds)
            return !received->lost_fds;
        size = (size_t)received->size;
    }
    call_recvmsg(socket, (struct iovec){bytes, size}, MAX_FDS_A_MESSAGE, 0, received);
    return true;
}
