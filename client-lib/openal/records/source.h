/* A source: the record of what the game has set. It has a voice only while it is playing or paused, so a
 * game may keep thousands. Under the library's lock. */
#pragma once

#include "client-lib/openal/records/queue.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* The properties that are only stored. api/source_properties.c has their names and ranges. */
struct source_settings {
    float position[3], velocity[3], direction[3];
    float gain, min_gain, max_gain, pitch;
    float reference_distance, max_distance, rolloff;
    float cone_inner, cone_outer, cone_gain, cone_gain_hf;
    float air_absorption, room_rolloff, doppler_factor;
    float radius, stereo_angles[2], orientation[6]; /* these have no effect */
    int is_relative, is_looping, has_direct_channels;
    int spatialize; /* AL_FALSE, AL_TRUE or AL_AUTO_SOFT */
    int distance_model;
    int direct_gain_hf_auto, send_gain_auto, send_gain_hf_auto;
};

enum source_change {
    CHANGED_PLACE = 1, /* its position or velocity */
    CHANGED_SOUND = 2, /* anything else that goes into its foley_sound */
    CHANGED_LOOPING = 4,
    CHANGED_STATE = 8
};

/* How far a fed stream has got. The counts are in frames since the voice started. */
struct feed_progress {
    int64_t pushed;  /* given to libfoley */
    int64_t played;  /* mixed by the daemon */
    int64_t counted; /* what the game has been told is played; it corresponds to the source's cursor */
    int64_t slack;   /* the most that has been queued behind the first buffer */
    double refill_s; /* how long the game is to have for refilling a processed buffer */
};

struct source {
    ALuint name;
    ALenum state, type;
    struct source_settings settings;
    unsigned changes; /* a mask of enum source_change */
    struct list changed_link;

    struct queue queue;
    int64_t cursor; /* the place in the queue, as it was last read from the voice */
    /* An offset that was set while the source was not playing, for the next play. The unit is 0 if none. */
    ALenum pending_offset_unit;
    double pending_offset;

    foley_voice voice;
    bool voice_is_stale;  /* the game has since stopped the source, restarted it or moved its cursor */
    bool starts_in_group; /* alSourcePlayv has started it with others, and its voice has yet to start */
    double
        furthest_offset_s; /* the furthest that a clip's voice has been said to be, counting every repeat */
    struct feed_progress feed;
    struct list streaming_link;
    UT_hash_handle hh;

    struct source_efx efx;
};

/* Returns NULL if memory has run out. */
struct source *source_make(struct context *context);
/* The source must have no voice. */
void source_free(struct context *context, struct source *source);

/* Returns the source, or fails with AL_INVALID_NAME and returns NULL. */
struct source *source_find(struct context *context, ALuint name);

static inline bool source_is_active(const struct source *source)
{
    return source->state == AL_PLAYING || source->state == AL_PAUSED;
}

/* Says whether the source has a voice that plays what the game now wants. */
static inline bool source_has_live_voice(const struct source *source)
{
    return source->voice.id && !source->voice_is_stale;
}

/* Notes that the source's voice must be told of a change. */
void source_note_change(struct context *context, struct source *source, enum source_change change);
