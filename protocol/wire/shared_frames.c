#include "protocol/wire/shared_frames.h"

#include <string.h>
#include <sys/param.h>

#define ENDED_SHARED (BIT(ENDED_voice) | BIT(ENDED_reason))
#define ANCHOR_SHARED                                                                                  \
    (BIT(ANCHOR_voice) | BIT(ANCHOR_offset) | BIT(ANCHOR_speed) | BIT(ANCHOR_at) | BIT(ANCHOR_state) | \
     BIT(ANCHOR_repeat) | BIT(ANCHOR_seeks))
#define PLAYED_SHARED (BIT(PLAYED_voice) | BIT(PLAYED_frames))
#define CLOCK_SHARED (BIT(CLOCK_clock) | BIT(CLOCK_monotonic) | BIT(CLOCK_latency))

void shared_batches_write(struct shared_frames *shared, uint32_t place, const void *bytes, size_t size)
{
    size_t start = place % SHARED_BATCH_BYTES, first = MIN(size, SHARED_BATCH_BYTES - start);
    memcpy(shared->batches + start, bytes, first);
    if (first < size)
        memcpy(shared->batches, (const char *)bytes + first, size - first);
}

void shared_batches_read(const struct shared_frames *shared, uint32_t place, void *bytes, size_t size)
{
    size_t start = place % SHARED_BATCH_BYTES, first = MIN(size, SHARED_BATCH_BYTES - start);
    memcpy(bytes, shared->batches + start, first);
    if (first < size)
        memcpy((char *)bytes + first, shared->batches, size - first);
}

const struct table *frequent_event_table(enum event event)
{
    switch (event) {
    case EVENT_ended:
        return &ended_table;
    case EVENT_anchor:
        return &anchor_table;
    case EVENT_played:
        return &played_table;
    case EVENT_clock:
        return &clock_table;
    default:
        return NULL;
    }
}

static bool write_ended(struct shared_event *shared, const struct ended_args *args)
{
    shared->kind = SHARED_ENDED;
    shared->ended.voice = args->voice;
    shared->ended.reason = args->reason;
    return !(args->present & ~ENDED_SHARED);
}

static bool write_anchor(struct shared_event *shared, const struct anchor_args *args)
{
    shared->kind = SHARED_ANCHOR;
    shared->anchor.voice = args->voice;
    shared->anchor.offset = args->offset;
    shared->anchor.speed = args->speed;
    shared->anchor.at = args->at;
    shared->anchor.seeks = args->seeks;
    shared->anchor.state = args->state;
    shared->anchor.repeat = HAS(args, ANCHOR_repeat) ? args->repeat : -1;
    return !(args->present & ~ANCHOR_SHARED);
}

static bool write_played(struct shared_event *shared, const struct played_args *args)
{
    shared->kind = SHARED_PLAYED;
    shared->played.voice = args->voice;
    shared->played.frames = args->frames;
    return !(args->present & ~PLAYED_SHARED);
}

static bool write_clock(struct shared_event *shared, const struct clock_args *args)
{
    shared->kind = SHARED_CLOCK;
    shared->clock.clock = args->clock;
    shared->clock.monotonic = args->monotonic;
    shared->clock.latency = args->latency;
    return !(args->present & ~CLOCK_SHARED);
}

bool shared_event_write(struct shared_event *shared, enum event event, const void *args)
{
    memset(shared, 0, sizeof *shared);
    switch (event) {
    case EVENT_ended:
        return write_ended(shared, args);
    case EVENT_anchor:
        return write_anchor(shared, args);
    case EVENT_played:
        return write_played(shared, args);
    case EVENT_clock:
        return write_clock(shared, args);
    default:
        return false;
    }
}

/* As on the socket, a reason that only a later daemon knows is read as the default. */
static void read_ended(const struct shared_event *shared, struct ended_args *args)
{
    int32_t reason = shared->ended.reason;
    *args = (struct ended_args){.present = ENDED_SHARED,
                                .voice = shared->ended.voice,
                                .reason = reason >= 0 && reason < END_REASON_COUNT ? reason : 0};
}

static void read_anchor(const struct shared_event *shared, struct anchor_args *args)
{
    *args =
        (struct anchor_args){.present = mask_with(ANCHOR_SHARED, ANCHOR_repeat, shared->anchor.repeat >= 0),
                             .voice = shared->anchor.voice,
                             .offset = shared->anchor.offset,
                             .speed = shared->anchor.speed,
                             .at = shared->anchor.at,
                             .state = shared->anchor.state,
                             .repeat = shared->anchor.repeat,
                             .seeks = shared->anchor.seeks};
}

enum event shared_event_read(const struct shared_event *shared, union frequent_event *args)
{
    enum event event = EVENT_COUNT;
    if (shared->kind == SHARED_ENDED) {
        read_ended(shared, &args->ended);
        return EVENT_ended;
    }
    if (shared->kind == SHARED_ANCHOR) {
        read_anchor(shared, &args->anchor);
        event = EVENT_anchor;
    } else if (shared->kind == SHARED_PLAYED) {
        args->played = (struct played_args){
            .present = PLAYED_SHARED, .voice = shared->played.voice, .frames = shared->played.frames};
        event = EVENT_played;
    } else if (shared->kind == SHARED_CLOCK) {
        args->clock = (struct clock_args){.present = CLOCK_SHARED,
                                          .clock = shared->clock.clock,
                                          .monotonic = shared->clock.monotonic,
                                          .latency = shared->clock.latency};
        event = EVENT_clock;
    }
    struct fault unused;
    const struct table *table = frequent_event_table(event);
    return table && table_check(table, args, args->ended.present, &unused) ? event : EVENT_COUNT;
}
