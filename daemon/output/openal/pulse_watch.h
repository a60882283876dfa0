/* Follows what OpenAL does not report of a PulseAudio server, or of PipeWire's PulseAudio service: which sink
 * the daemon's stream is on, whether that is headphones, sinks that come and go, and the server's end. It has
 * a connection and a thread of its own, and never waits for the server. Device thread. */
#pragma once

#include "daemon/output/backend/device_status.h"

#include <semaphore.h>

struct pulse_watch;

/* What has happened since the last news. */
struct pulse_news {
    char
        sink[DEVICE_NAME_SIZE]; /* The stream is on the sink of this name. It is empty if there is no news. */
    bool headphones;            /* That sink plays on headphones. */
    double volume;              /* The stream has this volume at the server. */
    bool sinks_changed;         /* A sink may have come or gone. */
    bool has_ended;             /* The connection has failed, and there will be no more news. */
    bool server_has_gone;       /* It failed after it had worked. */
};

/* The watch posts `wakeup` when it has news. It reports the server's end to `published` too, because the
 * device thread may be stuck. Returns NULL if it cannot start, and always in a daemon that was built without
 * libpulse. */
struct pulse_watch *pulse_watch_open(sem_t *wakeup, struct device_status *published);
void pulse_watch_close(struct pulse_watch *watch);

/* Returns false if there is no news. */
bool pulse_watch_take_news(struct pulse_watch *watch, struct pulse_news *news);

/* Asks when the end of what the server holds of the daemon's stream will be heard. */
void pulse_watch_ask_timing(struct pulse_watch *watch);
/* Takes the answer, a time on CLOCK_MONOTONIC. It is NaN if there is none to a question since `asked_s`. */
double pulse_watch_take_timing(struct pulse_watch *watch, double asked_s);
