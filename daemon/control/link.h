/* The socket between the two daemons of a handover, and the messages on it. Loop thread only. */
#pragma once

#include "daemon/engine/overlap.h"
#include "protocol/base/fault.h"

#include <stdio.h>

/* Two daemons work together only if they agree on this. It covers the messages and `struct overlap`. */
enum { LINK_VERSION = 1 };

enum link_kind {
    /* From the old daemon. */
    LINK_OFFER,  /* It comes with the overlap, and then with any settings that are in no state file. */
    LINK_CLIENT, /* It comes with a connection from the library of `client`. */
    LINK_DROP,   /* That client is left behind. */
    LINK_SWITCH, /* The crossfade begins at `time_s`. */
    LINK_COMMIT, /* The old daemon has retired. */
    /* From the new daemon. */
    LINK_READY,
    LINK_ALIVE,
    LINK_HEARD,
};

struct link_message {
    uint32_t version, kind;
    uint64_t client;
    double time_s;
};

/* Neither of these waits. The descriptors are copied. */
bool link_send(int link, struct link_message message, const int *fds, size_t fd_count);

enum link_result { LINK_NOTHING, LINK_RECEIVED, LINK_ENDED };
/* The caller must close each of `fds` that is not -1. */
enum link_result link_receive(int link, struct link_message *message, int fds[2]);

/* What a new daemon is given to start from. */
struct offer {
    struct overlap *overlap;
    FILE *settings; /* This is NULL if the old daemon has a state file. */
};

/* `settings` is the text of a state file, or NULL. */
bool link_send_offer(int link, int overlap_fd, const char *settings);
/* Waits a few seconds at most. Call offer_finish even if this fails. */
bool link_await_offer(int link, struct offer *offer, struct fault *fault);
void offer_finish(struct offer *offer);
