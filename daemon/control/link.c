#include "daemon/control/link.h"

#include "protocol/wire/shared_memfd.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { OFFER_WAIT_MS = 5000 };

bool link_send(int link, struct link_message message, const int *fds, size_t fd_count)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(2 * sizeof(int))];
    } control = {.header = {.cmsg_len = CMSG_LEN(fd_count * sizeof(int)),
                            .cmsg_level = SOL_SOCKET,
                            .cmsg_type = SCM_RIGHTS}};
    message.version = LINK_VERSION;
    struct msghdr header = {.msg_iov = &(struct iovec){&message, sizeof message}, .msg_iovlen = 1};
    if (fd_count) {
        memcpy(CMSG_DATA(&control.header), fds, fd_count * sizeof(int));
        header.msg_control = &control;
        header.msg_controllen = CMSG_SPACE(fd_count * sizeof(int));
    }
    return sendmsg(link, &header, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

enum link_result link_receive(int link, struct link_message *message, int fds[2])
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(2 * sizeof(int))];
    } control;
    struct msghdr header = {.msg_iov = &(struct iovec){message, sizeof *message},
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    *message = (struct link_message){0};
    fds[0] = fds[1] = -1;
    ssize_t size = recvmsg(link, &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (size <= 0)
        return size < 0 && (errno == EAGAIN || errno == EINTR) ? LINK_NOTHING : LINK_ENDED;
    if (CMSG_FIRSTHDR(&header))
        memcpy(fds, CMSG_DATA(&control.header), control.header.cmsg_len - CMSG_LEN(0));
    return LINK_RECEIVED;
}

bool link_send_offer(int link, int overlap_fd, const char *settings)
{
    int fds[] = {overlap_fd, settings ? memfd_create("foley-settings", MFD_CLOEXEC) : -1};
    bool has_settings =
        fds[1] >= 0 && pwrite(fds[1], settings, strlen(settings), 0) == (ssize_t)strlen(settings);
    bool is_sent = has_settings == (settings != NULL) &&
                   link_send(link, (struct link_message){.kind = LINK_OFFER}, fds, 1 + has_settings);
    if (fds[1] >= 0)
        close(fds[1]);
    return is_sent;
}

static bool map_overlap(struct offer *offer, int fd, struct fault *fault)
{
    if (!shared_memfd_check(fd, sizeof *offer->overlap, SIZE_SEALS, "the old daemon's memory", fault))
        return false;
    void *memory =
        mmap(NULL, sizeof *offer->overlap, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
    offer->overlap = memory == MAP_FAILED ? NULL : memory;
    return offer->overlap || fault_no_memory(fault);
}

bool link_await_offer(int link, struct offer *offer, struct fault *fault)
{
    struct link_message message;
    int fds[2];
    *offer = (struct offer){0};
    poll(&(struct pollfd){link, POLLIN, 0}, 1, OFFER_WAIT_MS);
    enum link_result result = link_receive(link, &message, fds);
    /* The old daemon has died already, so this one starts as after a crash. */
    if (result == LINK_ENDED)
        return true;
    if (result == LINK_NOTHING)
        return fault_set(fault, FAULT_TIMEOUT, "the old daemon has not offered to hand over");
    bool is_taken = message.version == LINK_VERSION && message.kind == LINK_OFFER
                        ? map_overlap(offer, fds[0], fault)
                        : fault_set(fault, FAULT_PROTOCOL,
                                    "this release cannot take over from the running one; stop foleyd and "
                                    "start it again");
    if (fds[0] >= 0)
        close(fds[0]);
    if (fds[1] >= 0 && !(offer->settings = fdopen(fds[1], "r")))
        close(fds[1]);
    return is_taken;
}

void offer_finish(struct offer *offer)
{
    if (offer->overlap)
        munmap(offer->overlap, sizeof *offer->overlap);
    if (offer->settings)
        fclose(offer->settings);
}
