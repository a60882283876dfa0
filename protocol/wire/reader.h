/* Cuts a stream of bytes into MessagePack-RPC messages, for both ends of a connection. One thread at a time.
 *
 * msgpack-c allocates whatever an array's header claims, so the headers are walked first, and a message is
 * only unpacked once all of it is there. The walk resumes where it stopped: bytes that come one at a time
 * cost no more than bytes that come at once. */
#pragma once

#include "protocol/wire/pack.h"
#include "protocol/wire/unpack.h"

/* The daemon's replies may be larger than a client's messages. */
enum { REPLY_BYTES = 16 << 20 };
/* A zone of this size unpacks a frame's messages with no allocation. */
enum { ZONE_BYTES = 64 * 1024 };

struct reader {
    struct buffer bytes; /* the caller appends to this */
    size_t max_bytes;
    size_t walked;
    int depth;
    uint32_t unread[LIMIT_NESTING + 1]; /* items still to come at each depth */
};

/* Everything here points into the reader and the zone, and lasts until reader_done. */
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

/* After READ_BROKEN the stream cannot be read any further. */
enum read_result reader_next(struct reader *reader, msgpack_zone *zone, struct rpc *rpc, struct fault *fault);
void reader_done(struct reader *reader, msgpack_zone *zone, const struct rpc *rpc);
