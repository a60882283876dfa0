/* The queue of events that wait for the game to poll them. Under the library's lock. */
#pragma once

#include "foley.h"

#include <stdbool.h>

/* A foley_event without its message, in the small form that the queue keeps. */
struct queued_event {
    uint64_t voice, clip;
    union {
        int64_t frames;
        double at_s; /* of a beat */
    };
    union {
        int32_t rate;
        int32_t bar;
    };
    uint8_t type;
    uint8_t detail; /* the reason of FOLEY_EVENT_ENDED, or the result of FOLEY_EVENT_ERROR */
    union {
        uint8_t channels;
        int16_t beat;
    };
};

/* Returns NULL when memory has run out. */
struct events *events_make(void);
/* Takes NULL. */
void events_free(struct events *events);

/* The message is copied, and may be NULL. A full queue drops its oldest event. */
void events_post(struct events *events, struct queued_event event, const char *message);
/* Moves the oldest event into the game's struct. Returns false if there is none, or the struct is bad. */
bool events_take(struct events *events, foley_event *theirs);
uint64_t events_dropped(const struct events *events);
