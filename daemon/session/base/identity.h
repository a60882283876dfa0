/* Who a client is, and what it asked for in `hello`. client.c fills this in, and everything else only reads
 * it. Loop thread only. */
#pragma once

#include "protocol/wire/messages.h"

#include <sys/types.h>

struct identity {
    uint64_t id; /* Never 0, and never reused by this process. */
    pid_t pid;
    bool is_operator; /* The client runs as the daemon's own user, or as root. */

    /* These are all zero until the client has sent `hello`. */
    name_text name;
    int level; /* The protocol level in use. */
    bool wants_events, wants_anchors, follows;
};
