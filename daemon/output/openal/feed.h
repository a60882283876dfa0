/* A feed carries the mix from the pull to an open OpenAL device. There are two kinds, since only OpenAL Soft
 * 1.22 and later have a callback. Device thread, except where noted. */
#pragma once

#include "daemon/output/backend/pull.h"
#include "daemon/output/openal/device_phase.h"
#include "daemon/output/openal/playback.h"

#include <semaphore.h>

/* What a feed is connected to. All of it must outlive the feed. */
struct feed_ports {
    const struct output_config *config;
    struct pull *pull;
    _Atomic enum device_phase *phase; /* The feed gives silence unless this is DEVICE_PLAYING. */
    _Atomic double *origin_s;         /* This is source_timer_origin_s, or NaN while none is measured. */
    sem_t *wakeup;                    /* This wakes the device thread. */
};

/* What has happened since the last report. */
struct feed_report {
    bool progressed;        /* The device has taken sound. */
    bool ran_dry;           /* The feed's own queue was empty when OpenAL needed a block. */
    double longest_pause_s; /* The device went this long without taking any. */
    double next_s;          /* The feed must be served again by this time on CLOCK_MONOTONIC. */
    int queue_blocks;       /* The feed's own queue has this length. */
};

struct feed_kind {
    /* Loop thread. This returns NULL when memory has run out, and `free` frees the result. */
    void *(*create)(const struct feed_ports *ports);
    /* Starts to feed a device that has just been opened. Closing the device stops the feed. */
    void (*start)(void *self, struct playback *playback);
    struct feed_report (*serve)(void *self, struct playback *playback);
    /* Says that the device has been closed for silence. It may be NULL. */
    void (*rest)(void *self);
};

/* OpenAL's own thread pulls the mix when it needs it. */
extern const struct feed_kind callback_feed;
/* The device thread pulls each block a little before OpenAL needs it, and queues it. */
extern const struct feed_kind queue_feed;

/* This starts zeroed. */
struct feed_pace {
    double heard_until_s; /* The fastest device would have played all that was read by this time. */
    int64_t frames;       /* The source has been given this many frames since it was started. */
};

/* Any one thread at a time. Fills `samples` with the mix, as pull_read does, or with silence. It holds back a
 * device that takes sound faster than any could play it. */
void feed_read(const struct feed_ports *ports, struct feed_pace *pace, float *samples, int frames,
               double deadline_s);
