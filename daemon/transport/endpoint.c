#include "daemon/transport/endpoint.h"

#include "daemon/base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOCK_TRIES = 40, LOCK_PAUSE_US = 5000 };

static bool fail(struct fault *fault, const char *path, const char *doing)
{
    return fault_set(fault, FAULT_SYSTEM, "%s: cannot %s: %s; choose another place with --socket", path,
                     doing, strerror(errno));
}

static bool make_folder(const char *path, gid_t group, struct fault *fault)
{
    char copy[sizeof((struct sockaddr_un){0}.sun_path)];
    snprintf(copy, sizeof copy, "%s", path);
    const char *folder = dirname(copy);
    if (mkdir(folder, 0700) != 0)
        return errno == EEXIST || fail(fault, folder, "make the folder");
    return group == (gid_t)-1 || (chown(folder, (uid_t)-1, group) == 0 && chmod(folder, 0710) == 0) ||
           fail(fault, folder, "give the folder to the group");
}

/* A daemon that has just been killed holds its lock for a moment longer, so this tries several times. */
static bool take_lock(struct endpoint *endpoint, const char *path, struct fault *fault)
{
    char lock_path[sizeof endpoint->address.sun_path + 8];
    snprintf(lock_path, sizeof lock_path, "%s.lock", path);
    endpoint->lock_fd = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (endpoint->lock_fd < 0)
        return fail(fault, lock_path, "open the lock");
    for (int tries = 0; tries < LOCK_TRIES; tries++, usleep(LOCK_PAUSE_US))
        if (flock(endpoint->lock_fd, LOCK_EX | LOCK_NB) == 0)
            return true;
    return fault_set(fault, FAULT_EXISTS,
                     "%s: another foleyd is already running there; see \"foleyctl status\"", path);
}

static bool clear_path(const struct sockaddr_un *address, struct fault *fault)
{
    const char *path = address->sun_path;
    struct stat file;
    if (lstat(path, &file) != 0)
        return true;
    if (!S_ISSOCK(file.st_mode))
        return fault_set(fault, FAULT_EXISTS,
                         "%s: it exists and is not a socket; choose another place with --socket", path);
    int fd = socket_connect(address);
    if (fd >= 0) {
        close(fd);
        return fault_set(fault, FAULT_EXISTS,
                         "%s: something is already listening there, perhaps systemd's foley.socket", path);
    }
    return unlink(path) == 0 || fail(fault, path, "replace the stale socket");
}

static bool set_access(const char *path, gid_t group)
{
    return chmod(path, group == (gid_t)-1 ? 0600 : 0660) == 0 && chown(path, (uid_t)-1, group) == 0;
}

/* Nobody can connect before listen is called, so it is safe to set the mode after bind. */
static bool listen_at(struct endpoint *endpoint, gid_t group, struct fault *fault)
{
    const char *path = endpoint->address.sun_path;
    endpoint->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (endpoint->fd < 0 ||
        bind(endpoint->fd, (struct sockaddr *)&endpoint->address, sizeof endpoint->address) != 0)
        return fail(fault, path, "make the socket");
    if (!set_access(path, group))
        return fail(fault, path, "set who may use the socket");
    return listen(endpoint->fd, SOMAXCONN) == 0 || fail(fault, path, "listen");
}

bool endpoint_open(struct endpoint *endpoint, const struct options *options, int inherited_fd,
                   struct fault *fault)
{
    *endpoint = (struct endpoint){.fd = inherited_fd, .lock_fd = -1, .hold_fd = -1};
    if (endpoint->fd >= 0) {
        getsockname(endpoint->fd, (struct sockaddr *)&endpoint->address,
                    &(socklen_t){sizeof endpoint->address});
        return true;
    }
    struct socket_places places;
    if (!socket_find(&places, options->socket, fault))
        return false;
    endpoint->address = places.addresses[0];
    const char *path = endpoint->address.sun_path;
    return make_folder(path, options->group, fault) && take_lock(endpoint, path, fault) &&
           clear_path(&endpoint->address, fault) && listen_at(endpoint, options->group, fault);
}

bool endpoint_inherit(struct endpoint *endpoint, const struct options *options, int fd, int lock_fd,
                      struct fault *fault)
{
    endpoint_open(endpoint, options, fd, fault);
    endpoint->lock_fd = lock_fd;
    endpoint->is_shared = true;
    if (lock_fd < 0)
        return true;
    struct socket_places places;
    const char *path = endpoint->address.sun_path;
    return socket_find(&places, options->socket, fault) &&
           (strcmp(places.addresses[0].sun_path, path) == 0 ||
            fault_set(fault, FAULT_STATE,
                      "socket: games are connected to %s; to move it, stop foleyd and start it again", path));
}

void endpoint_take_charge(struct endpoint *endpoint, gid_t group)
{
    const char *path = endpoint->address.sun_path;
    if (endpoint->is_shared && endpoint->lock_fd >= 0 && !set_access(path, group))
        log_line("%s: cannot set who may use the socket: %s", path, strerror(errno));
    endpoint->is_shared = false;
}

void endpoint_close(struct endpoint *endpoint)
{
    if (endpoint->lock_fd >= 0 && endpoint->fd >= 0 && !endpoint->is_shared)
        unlink(endpoint->address.sun_path);
    if (endpoint->fd >= 0)
        close(endpoint->fd);
    if (endpoint->lock_fd >= 0)
        close(endpoint->lock_fd);
    endpoint->fd = endpoint->lock_fd = -1;
    endpoint_release_hold(endpoint);
}

bool endpoint_claim_hold(struct endpoint *endpoint)
{
    char path[sizeof endpoint->address.sun_path + sizeof HOLD_FILE_ENDING];
    snprintf(path, sizeof path, "%s" HOLD_FILE_ENDING, endpoint->address.sun_path);
    int fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0) {
        close(fd);
        return false;
    }
    endpoint->hold_fd = fd;
    return true;
}

void endpoint_release_hold(struct endpoint *endpoint)
{
    if (endpoint->hold_fd >= 0)
        close(endpoint->hold_fd);
    endpoint->hold_fd = -1;
}

static bool is_member(int fd, gid_t primary, gid_t group)
{
    gid_t groups[1024];
    socklen_t size = sizeof groups;
    bool member = primary == group;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, groups, &size) == 0)
        for (size_t i = 0; i < size / sizeof *groups; i++)
            member |= groups[i] == group;
    return member;
}

bool endpoint_admit(int fd, gid_t group, struct credentials *credentials, struct fault *fault)
{
    struct ucred peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0)
        return fault_set(fault, FAULT_SYSTEM, "cannot tell who is connecting: %s", strerror(errno));
    *credentials = (struct credentials){peer.pid, peer.uid, peer.uid == 0 || peer.uid == geteuid()};
    return credentials->is_operator || (group != (gid_t)-1 && is_member(fd, peer.gid, group)) ||
           fault_set(fault, FAULT_DENIED,
                     "user %u may not use this daemon; its operator can name a group with --group",
                     (unsigned)peer.uid);
}
