/* A record says what one daemon has been told about one voice, clip or curve. The records lie in a table
 * beside the model's table of objects, at the same slots, so that each replica can have its own. Under the
 * library's lock. */
#pragma once

#include "client-lib/src/model/base/objects.h"
#include "protocol/base/list.h"

/* A clip or a file stream goes down this list, and anything else goes straight to RECORD_KNOWN. When the
 * daemon is lost, every record goes back to the top. */
enum record_state {
    RECORD_UNSENT,
    RECORD_LOADING,     /* its descriptor has been sent, and the daemon has not answered */
    RECORD_JUST_OPENED, /* only for a stream: it opened so recently that its file may yet crash the daemon */
    RECORD_KNOWN,
};

struct record {
    struct object *object;
    enum record_state state;
    bool is_refused;          /* a standby daemon has refused it, and is asked again when it takes over */
    uint64_t changes;         /* of a voice, since it was last sent */
    struct list backlog_link; /* in one of the backlog's lists while the daemon is owed it */

    /* For a clip or a file stream. */
    struct list load_link;
    double opened_s; /* on CLOCK_MONOTONIC */

    /* For a clip or a set. */
    struct list limit_link;
    bool limit_is_known;

    /* For a voice. */
    bool feed_end_is_sent;
    bool feed_has_ring;        /* this daemon reads the feed from its shared ring */
    unsigned crossfade_serial; /* of the last crossfade that was sent; 0 for none */
    int64_t seeks;             /* how many have been sent, to tell whether an anchor is out of date */
    int64_t seeks_at_jump;     /* `seeks` after the last one that moved the voice, to tell that of a beat */
    uint64_t schedule_serial, start_serial; /* those of its schedule that have been sent */
    int64_t feed_base, feed_sent; /* the frame at which this daemon's stream began, and the next to send */
    /* A stream that was started in a standby daemon may lag there, so it is held to that daemon's own room.
     * The capacity is 0 for any other. */
    int64_t feed_played, feed_capacity;
};

/* The table grows by pages, so that a record never moves. All zero is an empty table. */
enum { RECORDS_A_PAGE = 256 };

struct records {
    struct record *pages[OBJECT_SLOTS / RECORDS_A_PAGE];
};

void records_finish(struct records *records);

/* Returns a new, unsent record, or NULL when memory has run out. */
struct record *records_add(struct records *records, struct object *object);
/* Takes the record out of every list. */
void record_unlink(struct record *record);
/* Does that, and makes it say that the daemon knows nothing of its object. */
void record_reset(struct record *record);

static inline struct record *records_at(const struct records *records, uint32_t slot)
{
    return &records->pages[slot / RECORDS_A_PAGE][slot % RECORDS_A_PAGE];
}

static inline struct record *records_of(const struct records *records, const struct object *object)
{
    return records_at(records, object_slot(object->id));
}

static inline bool record_is_sent(const struct record *record)
{
    return record->state != RECORD_UNSENT;
}
