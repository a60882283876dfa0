#include "client-lib/foleyctl/session.h"

#include "protocol/base/clock.h"
#include "protocol/base/text.h"
#include "protocol/wire/messages.h"
#include "protocol/wire/socket.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 65536, TIMEOUT_S = 5 };

static json_t *text_of(const msgpack_object_str *string)
{
    char text[2 * FAULT_MESSAGE_BYTES];
    text_copy(text, sizeof text, string->ptr, string->size);
    return json_string(text);
}

/* The recursion is safe because the reader has limited the nesting. JSON has no binary type, so binary data
 * becomes a string that need not be valid UTF-8. */
static json_t *to_json(const msgpack_object *object)
{
    double number;
    json_t *value = NULL;
    switch (object->type) {
    case MSGPACK_OBJECT_BOOLEAN:
        return json_boolean(object->via.boolean);
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return object->via.u64 <= INT64_MAX ? json_integer(object->via.i64)
                                            : json_real((double)object->via.u64);
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return json_integer(object->via.i64);
    case MSGPACK_OBJECT_STR:
        return text_of(&object->via.str);
    case MSGPACK_OBJECT_BIN:
        return json_stringn_nocheck(object->via.bin.ptr, object->via.bin.size);
    case MSGPACK_OBJECT_ARRAY:
        value = json_array();
        for (uint32_t i = 0; i < object->via.array.size; i++)
            json_array_append_new(value, to_json(&object->via.array.ptr[i]));
        return value;
    case MSGPACK_OBJECT_MAP:
        value = json_object();
        for (uint32_t i = 0; i < object->via.map.size; i++) {
            json_t *key = to_json(&object->via.map.ptr[i].key);
            json_object_set_new(value, json_string_value(key), to_json(&object->via.map.ptr[i].val));
            json_decref(key);
        }
        return value;
    default:
        return unpack_number(object, &number) && isfinite(number) ? json_real(number) : json_null();
    }
}

void pack_json(struct buffer *out, json_t *value)
{
    const char *key;
    json_t *item;
    if (json_is_object(value)) {
        pack_map(out, json_object_size(value));
        json_object_foreach (value, key, item) {
            pack_string(out, key);
            pack_json(out, item);
        }
    } else if (json_is_array(value)) {
        pack_array(out, json_array_size(value));
        for (size_t i = 0; i < json_array_size(value); i++)
            pack_json(out, json_array_get(value, i));
    } else if (json_is_string(value)) {
        pack_text(out, json_string_value(value), json_string_length(value));
    } else if (json_is_integer(value)) {
        pack_int(out, json_integer_value(value));
    } else if (json_is_real(value)) {
        pack_double(out, json_real_value(value));
    } else {
        json_is_boolean(value) ? pack_bool(out, json_is_true(value)) : pack_nil(out);
    }
}

bool session_connect(struct session *session, const char *path)
{
    *session = (struct session){
        .fd = -1, .zone = msgpack_zone_new(ZONE_BYTES), .events = json_array(), .timeout_s = TIMEOUT_S};
    reader_init(&session->reader, REPLY_BYTES);
    struct socket_places places;
    if (!session->zone || !session->events)
        return fault_no_memory(&session->fault);
    return socket_find(&places, path, &session->fault) &&
           (session->fd = socket_connect_any(&places, &session->fault)) >= 0;
}

bool session_open(struct session *session, const char *path, const char *name)
{
    return session_connect(session, path) &&
           (session->welcome =
                session_call(session, "hello", json_pack("{ss sb}", "name", name, "events", true)));
}

void session_close(struct session *session)
{
    if (session->fd >= 0)
        close(session->fd);
    if (session->zone)
        msgpack_zone_free(session->zone);
    reader_finish(&session->reader);
    json_decref(session->welcome);
    json_decref(session->events);
    *session = (struct session){.fd = -1, .fault = session->fault};
}

static bool wait_for_socket(struct session *session, short events, double until_s)
{
    struct pollfd ready = {session->fd, events, 0};
    return poll(&ready, 1, (int)ceil(fmax(until_s - monotonic_s(), 0) * 1000)) > 0 ||
           fault_set(&session->fault, FAULT_TIMEOUT, "foleyd does not answer; is it stopped or hung?");
}

bool session_send(struct session *session, bool wants_reply, const char *method, json_t *args, int fd)
{
    struct buffer out = {0};
    wants_reply ? pack_request(&out, ++session->last_id, method) : pack_notification(&out, method);
    args ? pack_json(&out, args) : pack_map(&out, 0);
    json_decref(args);
    bool ok = !out.failed || fault_no_memory(&session->fault);
    /* A failed send is not reported here. If the daemon has closed the connection, the next read finds its
     * reason. */
    for (ssize_t sent = 0; ok && buffer_size(&out) && (sent >= 0 || errno == EAGAIN);) {
        sent = socket_send(session->fd, out.data + out.start, buffer_size(&out), &fd, fd >= 0);
        if (sent > 0) {
            buffer_consume(&out, (size_t)sent);
            fd = -1;
        } else if (errno == EAGAIN) {
            ok = wait_for_socket(session, POLLOUT, monotonic_s() + session->timeout_s);
        }
    }
    buffer_finish(&out);
    return ok;
}

static bool set_fault_from_error(struct session *session, const json_t *error)
{
    const char *code = text_at(error, "code");
    int number = choice_find(fault_words, code, strlen(code));
    return fault_set(&session->fault, number > 0 ? (enum fault_code)number : FAULT_SYSTEM, "%s",
                     text_at(error, "message"));
}

static bool set_disconnect_fault(struct session *session)
{
    const json_t *last = json_array_get(session->events, json_array_size(session->events) - 1);
    if (last && strcmp(json_string_value(json_array_get(last, 0)), "error") == 0)
        return set_fault_from_error(session, json_array_get(last, 1));
    return fault_set(&session->fault, FAULT_SYSTEM, "foleyd has gone away");
}

/* Reads one message. It stores a reply to the last request in `reply`, and adds an event to the session's
 * list. */
static bool receive(struct session *session, double until_s, json_t **reply)
{
    struct buffer *bytes = &session->reader.bytes;
    struct rpc rpc;
    enum read_result result;
    while ((result = reader_next(&session->reader, session->zone, &rpc, &session->fault)) == READ_MORE) {
        if (!(buffer_reserve(bytes, READ_BYTES) || fault_no_memory(&session->fault)) ||
            !wait_for_socket(session, POLLIN, until_s))
            return false;
        ssize_t size = recv(session->fd, bytes->data + bytes->end, READ_BYTES, 0);
        if (size <= 0)
            return set_disconnect_fault(session);
        bytes->end += (size_t)size;
    }
    if (result == READ_BROKEN)
        return false;
    if (rpc.kind == RPC_NOTIFICATION)
        json_array_append_new(session->events, json_pack("[o o]", to_json(&rpc.whole.via.array.ptr[1]),
                                                         rpc.args ? to_json(rpc.args) : json_object()));
    else if (reply && rpc.kind == RPC_REPLY && rpc.id == session->last_id)
        *reply = to_json(&rpc.whole);
    reader_done(&session->reader, session->zone, &rpc);
    return true;
}

json_t *session_result(struct session *session)
{
    json_t *reply = NULL, *result = NULL;
    double until_s = monotonic_s() + session->timeout_s;
    while (!reply)
        if (!receive(session, until_s, &reply))
            return NULL;
    if (json_is_null(json_array_get(reply, 2)))
        result = json_incref(json_array_get(reply, 3));
    else
        set_fault_from_error(session, json_array_get(reply, 2));
    json_decref(reply);
    return result;
}

json_t *session_call(struct session *session, const char *method, json_t *args)
{
    return session_send(session, true, method, args, -1) ? session_result(session) : NULL;
}

bool session_order(struct session *session, const char *method, json_t *args)
{
    json_t *result = session_call(session, method, args);
    bool succeeded = result != NULL;
    json_decref(result);
    return succeeded;
}

json_t *session_event(struct session *session, double timeout_s)
{
    double until_s = monotonic_s() + timeout_s;
    while (!json_array_size(session->events))
        if (!receive(session, until_s, NULL))
            return NULL;
    json_t *event = json_incref(json_array_get(session->events, 0));
    json_array_remove(session->events, 0);
    return event;
}

json_t *json_at(const json_t *value, const char *path)
{
    size_t length = strcspn(path, ".");
    json_t *next = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                        : json_object_getn(value, path, length);
    return path[length] ? json_at(next, path + length + 1) : next;
}

bool flag_at(const json_t *value, const char *path)
{
    return json_is_true(json_at(value, path));
}

double number_at(const json_t *value, const char *path)
{
    const json_t *number = json_at(value, path);
    return json_is_true(number) ? 1 : json_number_value(number);
}

const char *text_at(const json_t *value, const char *path)
{
    const char *text = json_string_value(json_at(value, path));
    return text ? text : "";
}
