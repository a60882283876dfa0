/* A context: its listener, its sources and its connection to the daemon. The game's calls change only these
 * records, and note here what is to be sent. Under the library's lock. */
#pragma once

#include "client-lib/openal/records/device.h"

#include <pthread.h>

struct listener {
    float gain, metres_per_unit;
    float position[3], velocity[3];
    float orientation[6]; /* forward and up; OpenAL allows them to be zero or parallel */
};

enum context_change {
    CHANGED_LISTENER = 1,
    CHANGED_ALL_SOURCES = 2, /* something that goes into each source's foley_sound */
    CHANGED_EFX = 4
};

struct context {
    struct list link; /* in its device */
    struct device *device;
    uint64_t serial; /* no two contexts ever have the same */
    ALenum error;

    struct listener listener;
    float doppler_factor, doppler_velocity, speed_of_sound;
    ALenum distance_model;
    bool sources_have_own_model; /* AL_SOURCE_DISTANCE_MODEL is enabled */
    bool is_deferring;           /* it is between suspend and process */
    double hold_ends_s; /* when the starts and stops of a deferral are sent at the latest; 0 if none */
    struct names sources;
    struct context_efx efx;

    unsigned changes; /* a mask of enum context_change */
    struct list changed_sources;
    struct list streaming_sources;   /* those whose voice is a fed stream */
    struct source *sources_by_voice; /* a hash table of those that have a voice */

    int64_t new_clips, new_clip_bytes; /* loaded since the idle clips were last unloaded */

    foley *audio; /* NULL in a child of fork */
    pthread_t thread;
    int timer; /* a timerfd, which tells the thread when to send */
    bool is_send_scheduled, is_closing;
};

/* Keeps the error for alGetError, unless an earlier one is still there. AL_NO_ERROR changes nothing. Returns
 * false. */
bool context_fail(struct context *context, ALenum error);
/* Checks the arguments of a function that takes an array, and fails with AL_INVALID_VALUE if they are bad. */
bool context_check_array(struct context *context, ALsizei count, const void *array);

/* Makes the context's thread send the changes soon. Only the first call after each sending costs anything. */
void context_schedule_send(struct context *context);
void context_note_change(struct context *context, enum context_change change);
/* Does context_schedule_send for a start, a stop or a pause, which is sent even if a deferral never ends. */
void context_schedule_state(struct context *context);

/* An OpenAL game has no way to hear of Foley's errors, so this prints them for a person who asks. */
void context_log(const char *message);
