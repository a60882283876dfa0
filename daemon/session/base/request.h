/* A request is one message from a client, or one entry of a `batch` message, while it is being handled. Loop
 * thread only.
 *
 * Every function that handles a method takes a request and returns a bool. It returns false with the
 * request's fault set, and then it must have changed nothing. If it returns true without setting `answered`,
 * the reply is nil. */
#pragma once

#include "daemon/session/base/outbox.h"
#include "protocol/wire/unpack.h"

/* What all the entries of one message share. */
struct message_context {
    struct call call;
    double sent_s; /* The `time` field of a batch, or NaN. */
    bool is_late;  /* The batch was read more than LATE_S after it was sent. */

    /* The entries of a `batch` or `move` that failed. Those that fit are packed in `errors` for the reply. */
    struct buffer errors;
    size_t failed_count, listed_count, unlisted_count;
};

struct request {
    enum method method; /* METHOD_COUNT if the name is unknown. */
    const msgpack_object *args;
    int fd; /* The descriptor that came with it, or -1. A handler that keeps it sets this to -1. */

    struct outbox *outbox;
    struct call call; /* An entry of a batch wants no reply of its own. */
    bool answered;    /* The handler has replied, or has arranged to reply later. */
    struct fault fault;

    struct message_context *message;
    int64_t index; /* The entry's place in its batch, or -1. */
};

#define UNPACK(request, name, record) unpack_record(&name##_table, (request)->args, record, &(request)->fault)
#define REFUSE(request, code, ...) fault_set(&(request)->fault, FAULT_##code, __VA_ARGS__)

/* If the request's batch was read late, returns the time on the mix clock at which it should have taken
 * effect. Otherwise returns NaN. */
static inline double request_late_time(const struct request *request)
{
    return request->message->is_late ? request->message->sent_s : (double)NAN;
}

/* Makes a fade in a late batch start when the batch was sent, so that it ends when the game expects. The
 * record must have the fields `fade` and `fade_at`. */
#define BACKDATE_FADE(request, record, prefix)                                      \
    do {                                                                            \
        double late_s = request_late_time(request);                                 \
        if (!isnan(late_s) && (record)->fade > 0 && !HAS(record, prefix##_fade_at)) \
            PUT(record, prefix, fade_at, late_s);                                   \
    } while (0)

/* Reports the request's fault for one entry of a `batch` or `move`. The other entries still take effect. */
void request_entry_failed(struct request *request, int64_t index, struct error_ids ids);

/* Sends whatever answer the handler has left to be sent, and frees the message's list of errors. */
void request_conclude(struct request *request, bool succeeded);

/* Returns the voice, clip and curve that a message's arguments name, however malformed the rest is. */
struct error_ids error_ids_in(const msgpack_object *args);
