/* The replies and events that wait to be written to one client's socket. Loop thread only.
 *
 * A client must never miss a message without knowing it. So if memory runs out while a message is being
 * added, the client loses its connection instead. */
#pragma once

#include "daemon/frames/client_memory.h"
#include "daemon/session/base/client_hooks.h"
#include "daemon/session/base/identity.h"
#include "protocol/wire/pack.h"

/* Says where the answer to a message goes. A MessagePack-RPC notification wants no reply. */
struct call {
    bool wants_reply;
    uint32_t id;
};

/* The ids that a failed message named, for its `error` event. 0 means that it named none. */
struct error_ids {
    uint64_t voice, clip, curve;
};

struct outbox;

/* Returns NULL if memory has run out. With `tracing`, every message is also printed, for FOLEY_DEBUG. */
struct outbox *outbox_open(const struct identity *identity, const struct client_hooks *hooks, bool tracing);
/* The connection has closed, so later messages are thrown away. */
void outbox_disconnect(struct outbox *outbox);
void outbox_free(struct outbox *outbox);
/* Starts the client's shared memory. From then on, the events that it can carry go there. */
bool outbox_share(struct outbox *outbox, struct client_memory *memory, struct fault *fault);

/* The bytes that have not been sent yet. The transport consumes them as it sends them. */
struct buffer *outbox_bytes(struct outbox *outbox);
/* Whether the client has fallen so far behind that it should not be read, nor sent events that can wait. */
bool outbox_is_full(const struct outbox *outbox);

/* For a reply or an event that no table can pack: pack one value into the buffer, and then call outbox_end.
 */
struct buffer *outbox_begin_event(struct outbox *outbox, enum event event);
struct buffer *outbox_begin_reply(struct outbox *outbox, struct call call);
void outbox_end(struct outbox *outbox);

/* These two do nothing if the call wants no reply. With a NULL table, the reply is nil. */
void outbox_reply(struct outbox *outbox, struct call call, const struct table *table, const void *record);
void outbox_refuse(struct outbox *outbox, struct call call, const struct fault *fault);

void outbox_event(struct outbox *outbox, enum event event, const struct table *table, const void *record);
/* Sends the event only if the client asked for events in `hello`. */
void outbox_optional_event(struct outbox *outbox, enum event event, const struct table *table,
                           const void *record);

/* Returns the fields of an `error` event, which point into the arguments. `index` is the place of the entry
 * that failed in a `batch` or `move`, or -1 if the whole message failed. */
struct error_args error_event_of(const struct fault *fault, struct span method, int64_t index,
                                 struct error_ids ids);
