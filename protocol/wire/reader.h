/* Splits a stream of bytes into MessagePack-RPC messages. Both ends of a connection use it. Only one thread
 * at a time may use a reader.
 *
 * msgpack-c allocates as much memory as an array's header claims, even if the items never come. So the reader
 * first walks over the headers by itself, and lets msgpack-c unpack a message only once all of it has
 * arrived. The walk resumes where it last stopped, so bytes that arrive one at a time cost no more than bytes
 * that arrive together. */
#pragma once

#include "protocol/wire/pack.h"
#include "protocol/wire/unpack.h"

/* The daemon's replies may be larger than a client's messages. */
enum { REPLY_BYTES = 16 << 20 };

/* A zone is msgpack-c's memory arena. One of this size holds a game frame's messages without allocating. */
enum { ZONE_BYTES = 64 * 1024 };

struct reader {
    struct buffer bytes; /* the caller appends to this */
    size_t max_bytes;
    size_t walked;
    int depth;
    uint32_t unread[LIMIT_NESTING + 1]; /* items still to come at each depth */
};

/* One received message. Its pointers lead into the reader and the zone, and are valid until reader_done. */
struct rpc {
    enum rpc_kind kind;
    uint32_t id;
    struct span method;
    const msgpack_object *args;  /* or a reply's result; NULL when the params are empty */
    const msgpack_object *error; /* of a reply; NULL when it succeeded */
    msgpack_object whole;
    size_t size;
};

enum read_result { READ_MORE, READ_MESSAGE, READ_BROKEN };

void reader_init(struct reader *reader, size_t max_bytes);
void reader_finish(struct reader *reader);

/* Returns READ_MESSAGE and fills in `rpc` if a whole message has arrived, or READ_MORE if more bytes are
 * needed. READ_BROKEN sets the fault, and means that the stream cannot be read any further. */
enum read_result reader_next(struct reader *reader, msgpack_zone *zone, struct rpc *rpc, struct fault *fault);

/* Discards the message that reader_next gave. Call it before asking for the next one. */
void reader_done(struct reader *reader, msgpack_zone *zone, const struct rpc *rpc);
