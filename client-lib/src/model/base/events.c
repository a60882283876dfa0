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

bool events_take(struct events *events, foley_event *theirs)
{
    if (!events->count)
        return false;
    const struct entry *entry = &events->ring[events->first];
    const struct queued_event *queued = &entry->event;
    foley_event event = {.type = queued->type,
                         .voice = {queued->voice},
                         .clip = {queued->clip},
                         .reason = queued->type == FOLEY_EVENT_ENDED ? queued->detail : 0,
                         .result = queued->type == FOLEY_EVENT_ERROR ? queued->detail : 0,
                         .duration = queued->rate ? (double)queued->frames / queued->rate : 0,
                         .rate = queued->rate,
                         .channels = queued->channels};
    if (queued->type == FOLEY_EVENT_BEAT)
        event = (foley_event){.type = FOLEY_EVENT_BEAT,
                              .voice = {queued->voice},
                              .bar = queued->bar,
                              .beat = queued->beat,
                              .at = queued->at_s};
    if (entry->message)
        snprintf(event.message, sizeof event.message, "%s", entry->message);
    if (!sized_write(theirs, &event, sizeof event, "event"))
        return false;
    drop_oldest(events);
    return true;
}

uint64_t events_dropped(const struct events *events)
{
    return events->dropped;
}
