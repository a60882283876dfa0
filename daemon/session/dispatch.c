#include "daemon/session/dispatch.h"

#include "daemon/base/closer.h"

static bool check_allowed(const struct identity *identity, struct request *request, struct span name)
{
    if (request->method == METHOD_COUNT)
        return REFUSE(request, UNKNOWN_METHOD, "method: there is none called \"%.*s\"",
                      name.size < 40 ? (int)name.size : 40, name.data);
    unsigned traits = method_traits[request->method];
    if (!identity->level && request->method != METHOD_hello)
        return REFUSE(request, STATE, "%s: hello must come first", method_words[request->method]);
    if (request->index >= 0 && !(traits & IN_BATCH))
        return REFUSE(request, INVALID, "messages: %s cannot be in a batch", method_words[request->method]);
    if ((traits & FOR_OPERATOR) && !identity->is_operator)
        return REFUSE(request, DENIED, "%s: only the daemon's user and root may do that",
                      method_words[request->method]);
    return true;
}

/* A message with `fd: true` takes its descriptor even if it is then refused. Otherwise the next message would
 * get the wrong one. */
static int claim_descriptor(const struct dispatcher *dispatcher, const msgpack_object *args)
{
    const msgpack_object *fd =
        descriptor_inbox_is_empty(dispatcher->descriptors) ? NULL : unpack_lookup(args, "fd");
    return fd && fd->type == MSGPACK_OBJECT_BOOLEAN && fd->via.boolean
               ? descriptor_inbox_claim(dispatcher->descriptors, dispatcher->message_end)
               : -1;
}

static bool run_batch(const struct dispatcher *dispatcher, struct request *request);

static bool run(const struct dispatcher *dispatcher, struct request *request, struct span name)
{
    int number = choice_find(method_words, name.data, name.size);
    request->method = number < 0 ? METHOD_COUNT : (enum method)number;
    request->fd = claim_descriptor(dispatcher, request->args);
    bool succeeded = check_allowed(dispatcher->identity, request, name) &&
                     (request->method == METHOD_batch ? run_batch(dispatcher, request)
                                                      : dispatcher->handle(dispatcher->owner, request));
    if (request->fd >= 0)
        closer_close(request->fd);
    return succeeded;
}

static bool run_entry(const struct dispatcher *dispatcher, struct request *request,
                      const msgpack_object *entry)
{
    const msgpack_object *items = entry->type == MSGPACK_OBJECT_ARRAY ? entry->via.array.ptr : NULL;
    request->method = METHOD_batch;
    request->args = NULL;
    struct span name;
    if (!items || entry->via.array.size < 1 || entry->via.array.size > 2 || !unpack_span(&items[0], &name))
        return REFUSE(request, INVALID, "messages: each must be [method, args]");
    request->args = entry->via.array.size == 2 ? &items[1] : NULL;
    return run(dispatcher, request, name);
}

static bool run_batch(const struct dispatcher *dispatcher, struct request *request)
{
    struct batch_args batch;
    if (!UNPACK(request, batch, &batch))
        return false;
    if (HAS(&batch, BATCH_time)) {
        request->message->sent_s = batch.time;
        request->message->is_late = dispatcher->is_late(dispatcher->owner, batch.time);
    }
    struct request entry = {.outbox = request->outbox, .message = request->message};
    for (entry.index = 0; entry.index < batch.messages->via.array.size; entry.index++)
        if (!run_entry(dispatcher, &entry, &batch.messages->via.array.ptr[entry.index]))
            request_entry_failed(&entry, entry.index, error_ids_in(entry.args));
    entry.method = METHOD_move;
    if (HAS(&batch, BATCH_frame) && !dispatcher->take_table(dispatcher->owner, &entry, (uint32_t)batch.frame))
        request_entry_failed(&entry, -1, (struct error_ids){0});
    return true;
}

size_t dispatch(const struct dispatcher *dispatcher, const struct rpc *rpc)
{
    struct call call = {.wants_reply = rpc->kind == RPC_REQUEST, .id = rpc->id};
    struct message_context message = {.call = call, .sent_s = NAN};
    struct request request = {
        .args = rpc->args, .outbox = dispatcher->outbox, .call = call, .message = &message, .index = -1};
    bool succeeded = run(dispatcher, &request, rpc->method);
    request_conclude(&request, succeeded);
    return message.failed_count + !succeeded;
}
