/* Writes replies and events for a client. One that cannot be given a message, as memory has run out, loses
 * its connection instead: it must never miss one unawares. Loop thread. */
#pragma once

#include "daemon/session/client.h"

/* The ids that a failed message was about; 0 for none. */
struct subject {
    uint64_t voice, clip, curve;
};

/* Write one result between these two. */
struct buffer *outbox_begin_reply(struct client *client, struct call call);
struct buffer *outbox_begin_event(struct client *client, enum event event);
void outbox_end(struct client *client);

/* These do nothing for a notification. A NULL table replies nil. */
void outbox_reply(struct client *client, struct call call, const struct table *table, const void *record);
void outbox_refuse(struct client *client, struct call call, const struct fault *fault);

void outbox_event(struct client *client, enum event event, const struct table *table, const void *record);

/* The fields of an `error` event, pointing into its arguments. `index` is -1 for a whole message. */
struct error_args outbox_error(const struct fault *fault, struct span method, int64_t index,
                               struct subject subject);

static inline bool outbox_is_full(const struct client *client)
{
    return buffer_size(&client->outbox) >= OUTBOX_FULL_BYTES;
}
