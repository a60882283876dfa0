#include "daemon/session/outbox.h"

#include "protocol/wire/trace.h"

struct buffer *outbox_begin_reply(struct client *client, struct call call)
{
    client->message_start = client->outbox.end;
    pack_reply(&client->outbox, call.id);
    return &client->outbox;
}

struct buffer *outbox_begin_event(struct client *client, enum event event)
{
    client->message_start = client->outbox.end;
    pack_notification(&client->outbox, event_words[event]);
    return &client->outbox;
}

void outbox_end(struct client *client)
{
    struct buffer *outbox = &client->outbox;
    client->doomed |= outbox->failed;
    if (outbox->failed || !client->connection)
        buffer_rewind(outbox, client->message_start);
    else if (client->hub->tracing)
        trace_messages(client->name, "->", outbox->data + client->message_start,
                       outbox->end - client->message_start);
    client_stir(client);
}

void outbox_reply(struct client *client, struct call call, const struct table *table, const void *record)
{
    if (!call.wants_reply)
        return;
    struct buffer *out = outbox_begin_reply(client, call);
    table ? pack_record(out, table, record) : pack_nil(out);
    outbox_end(client);
}

void outbox_refuse(struct client *client, struct call call, const struct fault *fault)
{
    if (!call.wants_reply)
        return;
    client->message_start = client->outbox.end;
    pack_error_reply(&client->outbox, call.id, fault);
    outbox_end(client);
}

void outbox_event(struct client *client, enum event event, const struct table *table, const void *record)
{
    pack_record(outbox_begin_event(client, event), table, record);
    outbox_end(client);
}

struct error_args outbox_error(const struct fault *fault, struct span method, int64_t index,
                               struct subject subject)
{
    struct error_args error = {0};
    PUT(&error, ERROR, code, (int32_t)fault->code);
    PUT(&error, ERROR, message, span_of(fault->message));
    if (method.size)
        PUT(&error, ERROR, method, method);
    if (index >= 0)
        PUT(&error, ERROR, index, (int32_t)index);
    if (subject.voice)
        PUT(&error, ERROR, voice, subject.voice);
    if (subject.clip)
        PUT(&error, ERROR, clip, subject.clip);
    if (subject.curve)
        PUT(&error, ERROR, curve, subject.curve);
    return error;
}
