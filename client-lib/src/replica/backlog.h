/* The backlog is what one daemon is owed: the parts of the model that are new or have changed since it was
 * last told. It is no log of calls, so a property that is set a hundred times in a frame is sent once. It
 * fills by observing the model, and the send_*.c files empty it. Under the library's lock. */
#pragma once

#include "client-lib/src/model/model.h"
#include "client-lib/src/replica/loads.h"
#include "protocol/base/buffer.h"

/* Something that the daemon still has, and that the model has freed. */
struct removal {
    uint64_t id;
    enum { REMOVE_VOICE, REMOVE_CLIP, REMOVE_CURVE, REMOVE_ZONE, REMOVE_LIMIT } kind;
};

struct mix_backlog {
    uint64_t parts;                      /* a bit for each mix_part */
    uint64_t listeners[LIMIT_LISTENERS]; /* the fields of each */
    uint64_t channels, channel_limits, effects;
    uint64_t channel_fields[LIMIT_CHANNELS];
    struct duck_args known_ducks[LIMIT_DUCKS]; /* the rules that the daemon has now */
};

struct backlog {
    struct observer observer;
    struct model *model;
    struct loads *loads;
    struct list voices, clips, curves, zones,
        clip_limits;        /* records, in the order in which they are to be sent */
    struct buffer removals; /* of struct removal */
    uint32_t moved_groups;  /* no entry of `moved` from this one on has a bit */
    struct mix_backlog mix;

    bool owes_queues;  /* a queue of clips has one that cannot be sent yet */
    bool is_due;       /* the game's frame is over, so all of this may be sent */
    bool is_restoring; /* it holds the whole model, for a daemon that has answered after an outage */
    /* Its daemon is the new one of a handover. Nothing that is sent there, or heard from there, may change
     * the model. So that daemon's events are held until it takes over. */
    bool is_standby;
    struct buffer held_events;
    struct daemon_traits daemon; /* only for a standby */
    double flushed_s;            /* when it was last sent, on the game's clock */
    struct records records;
    uint64_t moved[OBJECT_SLOTS / 64]; /* a bit for each slot whose row of the model's motions is owed */
};

/* The backlog must start as all zero. Everything that the model has is then owed. This fails when memory has
 * run out, and backlog_finish must be called all the same. */
bool backlog_init(struct backlog *backlog, struct model *model, struct loads *loads);
void backlog_finish(struct backlog *backlog);

/* The daemon has gone, so every voice, clip, curve and zone is owed again. */
void backlog_lose_daemon(struct backlog *backlog);
/* A daemon has answered after an outage. This adds the mix, and puts the voices that were audible first. */
void backlog_begin_restore(struct backlog *backlog);

/* The standby daemon has refused a clip or a voice. The game is not told, since the handover may yet fail. */
void backlog_defer_refusal(struct backlog *backlog, struct record *record);
/* The standby daemon has taken over, and is asked again for what it has refused. */
void backlog_promote(struct backlog *backlog);

/* The daemon has ended a voice by itself, so it need not be told when the model frees that voice. */
void backlog_forget(struct backlog *backlog, struct record *record);

static inline struct record *backlog_record(const struct backlog *backlog, const struct object *object)
{
    return records_of(&backlog->records, object);
}
