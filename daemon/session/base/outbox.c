#include "daemon/session/base/outbox.h"

#include "protocol/wire/trace.h"

#include <stdlib.h>

enum { FULL_BYTES = 256 * 1024 };

struct outbox {
    const struct identity *identity;
    const struct client_hooks *hooks;
    bool tracing, disconnected;
    struct buffer bytes;
    size_t message_start;         /* Where the message that is being written begins in `bytes`. */
    uint32_t total_bytes;         /* This counts all the messages that have been added, modulo 2^32. */
    struct client_memory *memory; /* NULL unless shared memory is in use. */
};

struct outbox *outbox_open(const struct identity *identity, const struct client_hooks *hooks, bool tracing)
{
    struct outbox *outbox = malloc(sizeof *outbox);
    if (outbox)
        *outbox = (struct outbox){.identity = identity, .hooks = hooks, .tracing = tracing};
    return outbox;
}

void outbox_disconnect(struct outbox *outbox)
{
    outbox->disconnected = true;
    outbox->memory = NULL;
}

void outbox_free(struct outbox *outbox)
{
    if (outbox)
        buffer_finish(&outbox->bytes);
    free(outbox);
}

bool outbox_share(struct outbox *outbox, struct client_memory *memory, struct fault *fault)
{
    if (!client_memory_start(memory, outbox->total_bytes, fault))
        return false;
    outbox->memory = memory;
    return true;
}

struct buffer *outbox_bytes(struct outbox *outbox)
{
    return &outbox->bytes;
}

bool outbox_is_full(const struct outbox *outbox)
{
    return buffer_size(&outbox->bytes) >= FULL_BYTES;
}

static struct buffer *begin(struct outbox *outbox)
{
    outbox->message_start = outbox->bytes.end;
    return &outbox->bytes;
}

struct buffer *outbox_begin_reply(struct outbox *outbox, struct call call)
{
    pack_reply(begin(outbox), call.id);
    return &outbox->bytes;
}

struct buffer *outbox_begin_event(struct outbox *outbox, enum event event)
{
    pack_notification(begin(outbox), event_words[event]);
    return &outbox->bytes;
}

void outbox_end(struct outbox *outbox)
{
    struct buffer *bytes = &outbox->bytes;
    if (bytes->failed)
        outbox->hooks->expel(outbox->hooks->client, NULL);
    if (bytes->failed || outbox->disconnected)
        buffer_rewind(bytes, outbox->message_start);
    else if (outbox->tracing)
        trace_messages(outbox->identity->name, "->", bytes->data + outbox->message_start,
                       bytes->end - outbox->message_start);
    outbox->total_bytes += (uint32_t)(bytes->end - outbox->message_start);
    if (outbox->memory)
        client_memory_note_socket_bytes(outbox->memory, outbox->total_bytes);
    outbox->hooks->request_service(outbox->hooks->client);
}

void outbox_reply(struct outbox *outbox, struct call call, const struct table *table, const void *record)
{
    if (!call.wants_reply)
        return;
    struct buffer *out = outbox_begin_reply(outbox, call);
    table ? pack_record(out, table, record) : pack_nil(out);
    outbox_end(outbox);
}

void outbox_refuse(struct outbox *outbox, struct call call, const struct fault *fault)
{
    if (!call.wants_reply)
        return;
    pack_error_reply(begin(outbox), call.id, fault);
    outbox_end(outbox);
}

static void event_on_socket(struct outbox *outbox, enum event event, const struct table *table,
                            const void *record)
{
    pack_notification(begin(outbox), event_words[event]);
    pack_record(&outbox->bytes, table, record);
    outbox_end(outbox);
}

void outbox_event(struct outbox *outbox, enum event event, const struct table *table, const void *record)
{
    if (!outbox->memory || !client_memory_put_event(outbox->memory, event, record)) {
        event_on_socket(outbox, event, table, record);
        return;
    }
    if (outbox->tracing)
        trace_event(outbox->identity->name, "->", event, table, record);
    struct wake_args wake;
    if (client_memory_must_wake(outbox->memory, &wake))
        event_on_socket(outbox, EVENT_wake, &wake_table, &wake);
}

void outbox_optional_event(struct outbox *outbox, enum event event, const struct table *table,
                           const void *record)
{
    if (outbox->identity->wants_events)
        outbox_event(outbox, event, table, record);
}

struct error_args error_event_of(const struct fault *fault, struct span method, int64_t index,
                                 struct error_ids ids)
{
    struct error_args error = {0};
    PUT(&error, ERROR, code, (int32_t)fault->code);
    PUT(&error, ERROR, message, span_of(fault->message));
    if (method.size)
        PUT(&error, ERROR, method, method);
    if (index >= 0)
        PUT(&error, ERROR, index, (int32_t)index);
    if (ids.voice)
        PUT(&error, ERROR, voice, ids.voice);
    if (ids.clip)
        PUT(&error, ERROR, clip, ids.clip);
    if (ids.curve)
        PUT(&error, ERROR, curve, ids.curve);
    return error;
}
