/* Finds when the frames of the playback source are heard. OpenAL's latency tells that on any device. On
 * PulseAudio, though, it comes from one reading that may be over a second old, and can be milliseconds out.
 * So there the server is asked over and over, and the median of its answers is taken. Device thread. */
#pragma once

#include "daemon/output/openal/playback.h"
#include "daemon/output/openal/pulse_watch.h"

enum { TIMER_READINGS = 9 };

/* This starts zeroed. Times are on CLOCK_MONOTONIC. */
struct source_timer {
    double asked_s, asked_mixed_s; /* The server was last asked at this time, when so much had been mixed. */
    double read_s;                 /* The last good answer came at this time. */
    double origins_s[TIMER_READINGS];
    unsigned count;
};

/* Call this every few milliseconds. Returns when the source's first frame since it was started is heard,
 * going by the device's clock as it is now. `watch` may be NULL. */
double source_timer_origin_s(struct source_timer *timer, const struct playback *playback,
                             struct pulse_watch *watch);
