#include "daemon/session/base/request.h"

/* One megabyte of bad entries would produce sixty megabytes of errors. Past this size they are only counted.
 */
enum { MAX_ERROR_BYTES = 2 << 20 };

static uint64_t id_in(const msgpack_object *args, const char *key)
{
    const msgpack_object *id = unpack_lookup(args, key);
    return id && id->type == MSGPACK_OBJECT_POSITIVE_INTEGER ? id->via.u64 : 0;
}

struct error_ids error_ids_in(const msgpack_object *args)
{
    return (struct error_ids){
        .voice = id_in(args, "voice"), .clip = id_in(args, "clip"), .curve = id_in(args, "curve")};
}

static struct error_args error_of(const struct request *request, int64_t index, struct error_ids ids)
{
    struct span method =
        request->method < METHOD_COUNT ? span_of(method_words[request->method]) : (struct span){0};
    return error_event_of(&request->fault, method, index, ids);
}

static void list_error(struct request *request, int64_t index, struct error_ids ids)
{
    struct message_context *message = request->message;
    struct error_args error = error_of(request, index, ids);
    if (message->call.wants_reply) {
        pack_record(&message->errors, &error_table, &error);
        message->listed_count++;
    }
    outbox_optional_event(request->outbox, EVENT_error, &error_table, &error);
}

void request_entry_failed(struct request *request, int64_t index, struct error_ids ids)
{
    struct message_context *message = request->message;
    message->failed_count++;
    if (message->errors.end + buffer_size(outbox_bytes(request->outbox)) > MAX_ERROR_BYTES)
        message->unlisted_count++;
    else
        list_error(request, index, ids);
}

static void reply_with_errors(struct request *request)
{
    const struct message_context *message = request->message;
    struct buffer *out = outbox_begin_reply(request->outbox, request->call);
    pack_map(out, 1);
    pack_string(out, "errors");
    pack_array(out, message->listed_count);
    buffer_append(out, message->errors.data, message->errors.end);
    out->failed |= message->errors.failed;
    outbox_end(request->outbox);
}

void request_conclude(struct request *request, bool succeeded)
{
    struct message_context *message = request->message;
    bool has_entries = request->method == METHOD_batch || request->method == METHOD_move;
    if (message->unlisted_count) {
        REFUSE(request, QUOTA, "%zu more entries failed, and are not listed", message->unlisted_count);
        list_error(request, -1, (struct error_ids){0});
    }
    if (!succeeded && request->call.wants_reply) {
        outbox_refuse(request->outbox, request->call, &request->fault);
    } else if (!succeeded) {
        struct error_args error = error_of(request, -1, error_ids_in(request->args));
        outbox_optional_event(request->outbox, EVENT_error, &error_table, &error);
    } else if (has_entries && request->call.wants_reply) {
        reply_with_errors(request);
    } else if (!request->answered) {
        outbox_reply(request->outbox, request->call, NULL, NULL);
    }
    buffer_finish(&message->errors);
}
