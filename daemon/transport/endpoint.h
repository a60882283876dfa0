/* The socket that the daemon listens on, and who may connect to it. The socket is either inherited from
 * systemd or made here. A lock file beside a socket that is made here keeps a second daemon from replacing
 * it. Loop thread only. */
#pragma once

#include "daemon/config/options.h"
#include "daemon/session/account.h"
#include "protocol/wire/socket.h"

struct endpoint {
    int fd;
    int lock_fd;    /* -1 for systemd's socket, which has no lock and is never unlinked. */
    bool is_shared; /* Another daemon of a handover is in charge of the socket. */
    int hold_fd;    /* -1 unless the hold file is claimed. */
    struct sockaddr_un address;
};

/* Uses `inherited_fd` unless that is -1. Otherwise it makes the socket, and replaces one that a dead daemon
 * left behind. It fails if another daemon holds the lock, or if the path is not a socket. */
bool endpoint_open(struct endpoint *endpoint, const struct options *options, int inherited_fd,
                   struct fault *fault);
/* Takes the old daemon's socket and lock in a handover. It fails if the options now name another place. */
bool endpoint_inherit(struct endpoint *endpoint, const struct options *options, int fd, int lock_fd,
                      struct fault *fault);
/* Makes an inherited socket this daemon's own, and admits `group` to it. */
void endpoint_take_charge(struct endpoint *endpoint, gid_t group);
/* Closes the socket, and removes it unless `is_shared`. It may be called again. */
void endpoint_close(struct endpoint *endpoint);

/* Returns false while "foleyctl run" holds the daemon for a program that may yet connect. Otherwise it locks
 * the hold file until it is released or the endpoint is closed, so that the next "foleyctl run" waits for
 * this daemon to go and starts another. */
bool endpoint_claim_hold(struct endpoint *endpoint);
void endpoint_release_hold(struct endpoint *endpoint);

/* Checks that the peer of an accepted socket may use the daemon, and finds out who it is. The daemon's own
 * user and root are operators. Members of `group` are ordinary clients. */
bool endpoint_admit(int fd, gid_t group, struct credentials *credentials, struct fault *fault);
