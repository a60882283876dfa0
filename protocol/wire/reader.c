#include "protocol/wire/reader.h"

#include "protocol/wire/unpack.h"

struct header {
    size_t size;    /* the bytes of the header, and of any string or data that follows it */
    uint64_t items; /* how many further values belong to this array or map */
};

void reader_init(struct reader *reader, size_t max_bytes)
{
    *reader = (struct reader){.max_bytes = max_bytes, .unread = {1}};
}

void reader_finish(struct reader *reader)
{
    buffer_finish(&reader->bytes);
    reader_init(reader, reader->max_bytes);
}

/* Returns false when the header itself is not all there. */
static bool read_header(const unsigned char *bytes, size_t available, struct header *header)
{
    /* There is a row for each first byte from 0xc0 to 0xdf. It gives the size in bytes of the count that
     * follows, the number of bytes that follow whatever the count is, and the number of items that each unit
     * of the count stands for. With 0 items, the count is a number of bytes. */
    static const unsigned char forms[32][3] = {
        {0, 0, 0},  {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {4, 0, 0}, {1, 1, 0},
        {2, 1, 0},  {4, 1, 0}, {0, 4, 0}, {0, 8, 0}, {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},
        {0, 1, 0},  {0, 2, 0}, {0, 4, 0}, {0, 8, 0}, {0, 2, 0}, {0, 3, 0}, {0, 5, 0}, {0, 9, 0},
        {0, 17, 0}, {1, 0, 0}, {2, 0, 0}, {4, 0, 0}, {2, 0, 1}, {4, 0, 1}, {2, 0, 2}, {4, 0, 2}};
    unsigned first = bytes[0];
    *header = (struct header){.size = 1};
    if (first < 0x80 || first >= 0xe0)
        return true;
    if (first < 0xa0) {
        header->items = (first & 0x0f) * (first < 0x90 ? 2 : 1);
        return true;
    }
    if (first < 0xc0) {
        header->size += first & 0x1f;
        return true;
    }
    const unsigned char *form = forms[first - 0xc0];
    if (available <= form[0])
        return false;
    uint64_t count = 0;
    for (int i = 1; i <= form[0]; i++)
        count = count << 8 | bytes[i];
    header->items = count * form[2];
    header->size +=
        (size_t)form[0] + form[1] + (form[2] ? 0 : (size_t)(count < INT32_MAX ? count : INT32_MAX));
    return true;
}

static enum read_result broken(struct fault *fault, const char *cause)
{
    fault_set(fault, FAULT_PROTOCOL, "not MessagePack-RPC: %s", cause);
    return READ_BROKEN;
}

static enum read_result walk(struct reader *reader, struct fault *fault)
{
    const unsigned char *bytes = (const unsigned char *)reader->bytes.data + reader->bytes.start;
    size_t available = buffer_size(&reader->bytes);
    if ((bytes[0] & 0xf0) != 0x90 && bytes[0] != 0xdc && bytes[0] != 0xdd)
        return broken(fault, "a message must be an array");
    while (reader->unread[reader->depth]) {
        struct header header;
        if (reader->walked >= available ||
            !read_header(bytes + reader->walked, available - reader->walked, &header))
            return READ_MORE;
        reader->walked += header.size;
        reader->unread[reader->depth]--;
        if (reader->walked + header.items > reader->max_bytes) {
            fault_set(fault, FAULT_PROTOCOL, "a message may have at most %zu bytes", reader->max_bytes);
            return READ_BROKEN;
        }
        if (header.items && reader->depth == LIMIT_NESTING) {
            fault_set(fault, FAULT_PROTOCOL, "a message may be nested at most %d deep", LIMIT_NESTING);
            return READ_BROKEN;
        }
        if (header.items)
            reader->unread[++reader->depth] = (uint32_t)header.items;
        while (reader->depth && !reader->unread[reader->depth])
            reader->depth--;
    }
    return reader->walked <= available ? READ_MESSAGE : READ_MORE;
}

static bool is_small_count(const msgpack_object *object, uint64_t most)
{
    return object->type == MSGPACK_OBJECT_POSITIVE_INTEGER && object->via.u64 <= most;
}

static enum read_result open_envelope(struct rpc *rpc, struct fault *fault)
{
    const msgpack_object *items = rpc->whole.via.array.ptr;
    uint32_t count = rpc->whole.via.array.size;
    if (count < 3 || !is_small_count(&items[0], RPC_NOTIFICATION))
        return broken(fault, "a message starts with 0, 1 or 2");
    rpc->kind = (enum rpc_kind)items[0].via.u64;
    bool has_id = rpc->kind != RPC_NOTIFICATION;
    if (count != (has_id ? 4 : 3) || (has_id && !is_small_count(&items[1], UINT32_MAX)))
        return broken(fault, "expected [0, msgid, method, [args]] or [2, method, [args]]");
    rpc->id = has_id ? (uint32_t)items[1].via.u64 : 0;

    const msgpack_object *first = &items[count - 2], *second = &items[count - 1];
    if (rpc->kind == RPC_REPLY) {
        rpc->error = first->type == MSGPACK_OBJECT_NIL ? NULL : first;
        rpc->args = second;
        return READ_MESSAGE;
    }
    if (!unpack_span(first, &rpc->method) || second->type != MSGPACK_OBJECT_ARRAY)
        return broken(fault, "the method must be a string and its params an array");
    rpc->args = second->via.array.size ? second->via.array.ptr : NULL;
    return READ_MESSAGE;
}

enum read_result reader_next(struct reader *reader, msgpack_zone *zone, struct rpc *rpc, struct fault *fault)
{
    enum read_result result = buffer_size(&reader->bytes) ? walk(reader, fault) : READ_MORE;
    if (result != READ_MESSAGE)
        return result;
    *rpc = (struct rpc){.size = reader->walked};
    msgpack_unpack_return unpacked =
        msgpack_unpack(reader->bytes.data + reader->bytes.start, rpc->size, NULL, zone, &rpc->whole);
    if (unpacked == MSGPACK_UNPACK_SUCCESS) {
        result = open_envelope(rpc, fault);
    } else if (unpacked == MSGPACK_UNPACK_NOMEM_ERROR) {
        fault_no_memory(fault);
        result = READ_BROKEN;
    } else {
        result = broken(fault, "it has a byte that MessagePack does not use");
    }
    if (result == READ_BROKEN)
        msgpack_zone_clear(zone);
    return result;
}

void reader_done(struct reader *reader, msgpack_zone *zone, const struct rpc *rpc)
{
    msgpack_zone_clear(zone);
    buffer_consume(&reader->bytes, rpc->size);
    reader->walked = 0;
    reader->unread[0] = 1;
}
