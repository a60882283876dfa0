#include "daemon/session/dispatch.h"

#include <unistd.h>

/* A megabyte of bad entries would make sixty of errors. Past this, they are only counted. */
enum { MAX_ERROR_BYTES = 2 << 20 };

#define X(name, ...) method_##name,
static bool (*const methods[METHOD_COUNT])(struct request *) = {METHODS(X)};
#undef X

static uint64_t id_in(const msgpack_object *args, const char *key)
{
    const msgpack_object *id = unpack_lookup(args, key);
    return id && id->type == MSGPACK_OBJECT_POSITIVE_INTEGER ? id->via.u64 : 0;
}

static struct subject subject_of(const msgpack_object *args)
{
    return (struct subject){id_in(args, "voice"), id_in(args, "clip"), id_in(args, "curve")};
}

static struct span method_name(const struct request *request)
{
    return request->method < METHOD_COUNT ? span_of(method_words[request->method]) : (struct span){0};
}

void dispatch_entry_failed(struct request *request, int64_t index, struct subject subject)
{
    struct client *client = request->client;
    struct request *whole = request->whole;
    struct error_args error = outbox_error(&request->fault, method_name(request), index, subject);
    client->hub->refused_messages++;
    if (whole->errors.end + buffer_size(&client->outbox) > MAX_ERROR_BYTES) {
        whole->errors_left_out++;
        return;
    }
    if (whole->call.wants_reply) {
        pack_record(&whole->errors, &error_table, &error);
        whole->error_count++;
    }
    if (client->wants_events)
        outbox_event(client, EVENT_error, &error_table, &error);
}

double dispatch_late_time(const struct request *request)
{
    return request->whole->is_late ? request->whole->sent_s : (double)NAN;
}

static bool is_allowed(struct request *request, struct span name)
{
    const struct client *client = request->client;
    if (request->method == METHOD_COUNT)
        return REFUSE(request, UNKNOWN_METHOD, "method: there is none called \"%.*s\"",
                      name.size < 40 ? (int)name.size : 40, name.data);
    unsigned traits = method_traits[request->method];
    if (!client->world && request->method != METHOD_hello)
        return REFUSE(request, STATE, "%s: hello must come first", method_words[request->method]);
    if (request->index >= 0 && !(traits & IN_BATCH))
        return REFUSE(request, INVALID, "messages: %s cannot be in a batch", method_words[request->method]);
    if ((traits & FOR_OPERATOR) && !client->is_operator)
        return REFUSE(request, DENIED, "%s: only the daemon's user and root may do that",
                      method_words[request->method]);
    return true;
}

static bool run(struct request *request, struct span name)
{
    struct client *client = request->client;
    int number = choice_find(method_words, name.data, name.size);
    request->method = number < 0 ? METHOD_COUNT : (enum method)number;
    const msgpack_object *has_fd =
        buffer_size(&client->descriptors.queue) ? unpack_lookup(request->args, "fd") : NULL;
    request->fd = has_fd && has_fd->type == MSGPACK_OBJECT_BOOLEAN && has_fd->via.boolean
                      ? descriptors_claim(&client->descriptors, client->bytes_handled)
                      : -1;
    bool done = is_allowed(request, name) && methods[request->method](request);
    if (request->fd >= 0)
        close(request->fd);
    return done;
}

static bool run_entry(struct request *request, const msgpack_object *entry)
{
    const msgpack_object *items = entry->type == MSGPACK_OBJECT_ARRAY ? entry->via.array.ptr : NULL;
    request->method = METHOD_batch;
    request->args = NULL;
    struct span name;
    if (!items || entry->via.array.size < 1 || entry->via.array.size > 2 || !unpack_span(&items[0], &name))
        return REFUSE(request, INVALID, "messages: each must be [method, args]");
    request->args = entry->via.array.size == 2 ? &items[1] : NULL;
    return run(request, name);
}

bool method_batch(struct request *request)
{
    struct batch_args batch;
    if (!UNPACK(request, batch, &batch))
        return false;
    struct hub *hub = request->client->hub;
    if (HAS(&batch, BATCH_time)) {
        request->sent_s = batch.time;
        request->is_late = !hub->options->manual_clock && hub_clock_s(hub) - batch.time > LATE_S;
    }
    struct request entry = {.client = request->client, .whole = request};
    for (entry.index = 0; entry.index < batch.messages->via.array.size; entry.index++)
        if (!run_entry(&entry, &batch.messages->via.array.ptr[entry.index]))
            dispatch_entry_failed(&entry, entry.index, subject_of(entry.args));
    return true;
}

static void reply_with_errors(struct request *request)
{
    struct buffer *out = outbox_begin_reply(request->client, request->call);
    pack_map(out, 1);
    pack_string(out, "errors");
    pack_array(out, request->error_count);
    buffer_append(out, request->errors.data, request->errors.end);
    out->failed |= request->errors.failed;
    outbox_end(request->client);
}

static void sum_up_errors(struct request *request)
{
    REFUSE(request, QUOTA, "%zu more entries failed, and are not listed", request->errors_left_out);
    struct error_args error = outbox_error(&request->fault, method_name(request), -1, (struct subject){0});
    pack_record(&request->errors, &error_table, &error);
    request->error_count++;
    if (request->client->wants_events)
        outbox_event(request->client, EVENT_error, &error_table, &error);
}

void dispatch(struct client *client, const struct rpc *rpc)
{
    struct request request = {.client = client,
                              .args = rpc->args,
                              .call = {rpc->kind == RPC_REQUEST, rpc->id},
                              .whole = &request,
                              .index = -1,
                              .sent_s = NAN};
    bool done = run(&request, rpc->method);
    if (request.errors_left_out)
        sum_up_errors(&request);
    if (!done) {
        client->hub->refused_messages++;
        outbox_refuse(client, request.call, &request.fault);
        struct error_args error =
            outbox_error(&request.fault, method_name(&request), -1, subject_of(rpc->args));
        if (!request.call.wants_reply && client->wants_events)
            outbox_event(client, EVENT_error, &error_table, &error);
    } else if (request.call.wants_reply &&
               (request.method == METHOD_batch || request.method == METHOD_move)) {
        reply_with_errors(&request);
    } else if (!request.answered) {
        outbox_reply(client, request.call, NULL, NULL);
    }
    buffer_finish(&request.errors);
}
