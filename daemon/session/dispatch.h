/* Turns one message from a client into requests. It looks the method up, checks that the client may call it,
 * finds the descriptor that belongs to it, and splits a `batch` into its entries. Loop thread only. */
#pragma once

#include "daemon/session/base/descriptor_inbox.h"
#include "daemon/session/base/request.h"
#include "protocol/wire/reader.h"

struct dispatcher {
    const struct identity *identity;
    struct outbox *outbox;
    struct descriptor_inbox *descriptors;
    uint64_t message_end; /* How many bytes the client has sent, up to the end of this message. */

    void *owner;
    /* Handles any method but `batch`. */
    bool (*handle)(void *owner, struct request *request);
    /* Applies the table of moves that a batch's `frame` names. */
    bool (*take_table)(void *owner, struct request *request, uint32_t frame);
    /* Whether a batch that was sent at this time on the mix clock is being read late. */
    bool (*is_late)(void *owner, double sent_s);
};

/* Handles the message and answers it. Returns how many requests were refused. */
size_t dispatch(const struct dispatcher *dispatcher, const struct rpc *rpc);
