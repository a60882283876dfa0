#include "client-lib/src/model/events.h"

#include "client-lib/src/api/call.h"

#include <stdio.h>
#include <stdlib.h>

/* Twice the voices that can end at once. A game that polls uses only the ring's first pages. */
enum { CAPACITY = 2 * LIMIT_VOICES, MAX_MESSAGES = 2048 };

bool events_init(struct events *events)
{
    events->ring = calloc(CAPACITY, sizeof *events->ring);
    return events->ring != NULL;
}

static void drop_oldest(struct events *events)
{
    char *message = events->ring[events->first].message;
    events->messages -= message != NULL;
    free(message);
    events->first = --events->count ? (events->first + 1) % CAPACITY : 0;
}

void events_finish(struct events *events)
{
    while (events->count)
        drop_oldest(events);
    free(events->ring);
}

void events_post(struct events *events, struct queued_event event, const char *message)
{
    if (events->count == CAPACITY) {
        drop_oldest(events);
        events->dropped++;
    }
    event.message = message && *message && events->messages < MAX_MESSAGES ? strdup(message) : NULL;
    events->messages += event.message != NULL;
    events->ring[(events->first + events->count++) % CAPACITY] = event;
}

static bool take(struct events *events, foley_event *theirs)
{
    const struct queued_event *queued = &events->ring[events->first];
    foley_event event = {.type = queued->type,
                         .voice = {queued->voice},
                         .clip = {queued->clip},
                         .reason = queued->type == FOLEY_EVENT_ENDED ? queued->detail : 0,
                         .result = queued->type == FOLEY_EVENT_ERROR ? queued->detail : 0,
                         .duration = queued->rate ? (double)queued->frames / queued->rate : 0,
                         .rate = queued->rate,
                         .channels = queued->channels};
    if (queued->message)
        snprintf(event.message, sizeof event.message, "%s", queued->message);
    if (!api_write(theirs, &event, sizeof event, "event"))
        return false;
    drop_oldest(events);
    return true;
}

int foley_poll_event(foley *audio, foley_event *event)
{
    if (!api_enter(audio))
        return 0;
    bool taken = audio->events.count && take(&audio->events, event);
    api_leave(audio);
    return taken;
}
