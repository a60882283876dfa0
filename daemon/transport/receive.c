#include "daemon/transport/receive.h"

#include "daemon/base/closer.h"

#include <string.h>
#include <sys/socket.h>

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
 * originals in the socket, so a peek comes first whenever they might not fit. If they do fit, the copies are
 * kept, and the real read has the kernel drop the originals. */
bool receive(int socket, void *bytes, size_t size, int most_fds, struct received *received)
{
    if (most_fds >= MAX_FDS_A_MESSAGE) {
        call_recvmsg(socket, (struct iovec){bytes, size}, MAX_FDS_A_MESSAGE, 0, received);
        return true;
    }
    call_recvmsg(socket, (struct iovec){bytes, size}, most_fds, MSG_PEEK, received);
    if (received->lost_fds) {
        while (received->fd_count)
            closer_close(received->fds[--received->fd_count]);
        return false;
    }
    if (received->size > 0)
        received->size = recv(socket, bytes, (size_t)received->size, 0);
    return true;
}
