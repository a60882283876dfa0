#include "client-lib/src/model/base/events.h"

#include "client-lib/src/model/base/arguments.h"
#include "protocol/base/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The capacity is twice the number of voices that can end at once. An empty ring starts again from its first
 * entry, so a game that polls touches only the ring's first pages. */
enum { CAPACITY = 2 * LIMIT_VOICES, MAX_MESSAGES = 2048 };

struct events {
    uint32_t first, count, message_count;
    uint64_t dropped;
    struct entry {
        struct queued_event event;
        char *message;
    } ring[CAPACITY];
};

struct events *events_make(void)
{
    return calloc(1, sizeof(struct events));
}

static void drop_oldest(struct events *events)
{
    char *message = events->ring[events->first].message;
    events->message_count -= message != NULL;
    if (message)
        free(message);
    events->first = --events->count ? (events->first + 1) % CAPACITY : 0;
}

void events_free(struct events *events)
{
    while (events && events->count)
        drop_oldest(events);
    free(events);
}

void events_post(struct events *events, struct queued_event event, const char *message)
{
    if (events->count == CAPACITY) {
        drop_oldest(events);
        events->dropped++;
    }
    char *copy = message && *message && events->message_count < MAX_MESSAGES ? strdup(message) : NULL;
    events->message_count += copy != NULL;
    events->ring[(events->first + events->count++) % CAPACITY] = (struct entry){event, copy};
}

/* Most of an event is room for a message, which few have. So this leaves what follows the text alone. */
static void describe(const struct entry *entry, foley_event *event)
{
    const struct queued_event *queued = &entry->event;
    bool is_beat = queued->type == FOLEY_EVENT_BEAT;
    event->type = queued->type;
    event->voice.id = queued->voice;
    event->clip.id = is_beat ? 0 : queued->clip;
    event->reason = queued->type == FOLEY_EVENT_ENDED ? queued->detail : 0;
    event->result = queued->type == FOLEY_EVENT_ERROR ? queued->detail : 0;
    event->rate = is_beat ? 0 : queued->rate;
    event->channels = is_beat ? 0 : queued->channels;
    event->duration = event->rate ? (double)queued->frames / queued->rate : 0;
    event->bar = is_beat ? queued->bar : 0;
    event->beat = is_beat ? queued->beat : 0;
    event->at = is_beat ? queued->at_s : 0;
    event->message[0] = '\0';
    if (entry->message)
        snprintf(event->message, sizeof event->message, "%s", entry->message);
}

/* For a game that was built against another foley.h, or that has not set the size. */
static bool describe_sized(const struct entry *entry, foley_event *theirs)
{
    foley_event event = {0};
    describe(entry, &event);
    return sized_write(theirs, &event, sizeof event, "event");
}

bool events_take(struct events *events, foley_event *theirs)
{
    if (!events->count)
        return false;
    const struct entry *entry = &events->ring[events->first];
    if (theirs && theirs->size == sizeof *theirs)
        describe(entry, theirs);
    else if (!describe_sized(entry, theirs))
        return false;
    drop_oldest(events);
    return true;
}

uint64_t events_dropped(const struct events *events)
{
    return events->dropped;
}
