/* The layout of the memory through which a client's frames and the daemon's usual events pass without a
 * system call. "Shared memory" in docs/protocol.md gives the rules. Each end keeps its own copy of every
 * count that it writes here, and trusts nothing that it reads. All counts are modulo 2^32. Any thread may
 * call the functions. */
#pragma once

#include "protocol/wire/moves.h"
#include "protocol/wire/shared_memfd.h"

#include <linux/futex.h>
#include <stdatomic.h>

enum { SHARED_EVENTS = 512, SHARED_BATCH_BYTES = 64 * 1024, SHARED_TABLES = 3, SHARED_TABLE_ROWS = 2048 };

enum shared_event_kind { SHARED_ENDED = 1, SHARED_ANCHOR, SHARED_PLAYED, SHARED_CLOCK };

struct shared_event {
    uint32_t kind;
    uint32_t socket_bytes; /* the event comes after this many bytes of the daemon's on the socket */
    union {
        struct {
            uint64_t voice;
            int32_t reason;
        } ended;
        struct {
            uint64_t voice;
            double offset, speed, at;
            int64_t seeks;
            int32_t state, repeat; /* `repeat` is -1 where the event has none */
        } anchor;
        struct {
            uint64_t voice;
            int64_t frames;
        } played;
        struct {
            double clock, monotonic, latency;
        } clock;
        char reserved[56];
    };
};

/* This comes before each message in the ring of batches. Both may wrap around the ring's end. */
struct shared_batch_header {
    uint32_t size;         /* of the message */
    uint32_t socket_bytes; /* the message comes after this many bytes of the client's on the socket */
};

struct shared_table {
    uint32_t frame, count;
    uint32_t reserved[14];
    struct motion rows[SHARED_TABLE_ROWS];
};

struct shared_frames {
    /* The daemon writes these. */
    _Atomic uint32_t life;        /* see shared_frames_has_daemon */
    _Atomic uint32_t is_watching; /* it looks for batches before each block, so it needs no `wake` */
    _Atomic uint32_t batch_bytes_read, frame_read, events_written, socket_bytes_written;
    uint32_t daemon_reserved[10];

    /* The client writes these. The daemon also clears the last, when it sends `wake`. */
    _Atomic uint32_t batch_bytes_written, events_read, is_waiting;
    uint32_t client_reserved[13];

    struct shared_event events[SHARED_EVENTS];
    char batches[SHARED_BATCH_BYTES];
    struct shared_table tables[SHARED_TABLES];
};

_Static_assert(sizeof(struct shared_frames) == 295232 && offsetof(struct shared_frames, tables) == 98432,
               "other languages' clients depend on this layout");

/* `life` is a robust futex, which the kernel clears of its thread id when that thread dies. */
static inline bool shared_frames_has_daemon(const struct shared_frames *shared)
{
    return shared->life & FUTEX_TID_MASK;
}

/* Whether a count has reached a mark that is less than 2^31 away. */
static inline bool count_has_reached(uint32_t count, uint32_t mark)
{
    return count - mark <= INT32_MAX;
}

/* The frames that have a table are numbered from 1, and take the tables in turn. The numbers start again
 * before they overflow, at a multiple of SHARED_TABLES. */
enum { LAST_FRAME = 3000000 };

static inline uint32_t frame_after(uint32_t frame)
{
    return frame % LAST_FRAME + 1;
}

/* These copy into and out of the ring of batches. `place` is a count of bytes, and `size` fits the ring. */
void shared_batches_write(struct shared_frames *shared, uint32_t place, const void *bytes, size_t size);
void shared_batches_read(const struct shared_frames *shared, uint32_t place, void *bytes, size_t size);

/* The events that can take the form of a shared_event. */
union frequent_event {
    struct ended_args ended;
    struct anchor_args anchor;
    struct played_args played;
    struct clock_args clock;
};

/* Returns NULL for any other event. */
const struct table *frequent_event_table(enum event event);

/* Fills in all but `socket_bytes`. Returns false for an event of another kind, or with a field for which a
 * shared_event has no place. Such an event must go on the socket. */
bool shared_event_write(struct shared_event *shared, enum event event, const void *args);
/* Returns EVENT_COUNT if the kind is unknown or a value is out of range. Pass a private copy. */
enum event shared_event_read(const struct shared_event *shared, union frequent_event *args);
