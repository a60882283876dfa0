/* Copies of the scene's state, for `status`, `voices` and the meters. The audio thread fills them in, and the
 * loop thread reads them afterwards. */
#pragma once

#include "daemon/scene/records/scene.h"

enum { SNAPSHOT_VOICES = 4096 };

struct channel_snapshot {
    int voices;
    float gain, duck;
    float own_gain; /* This is what the client set, without the parents' gains or the mix state. */
    float level;    /* This is how loud the channel's voices are now, with those of the channels within it. */
};

struct world_snapshot {
    uint64_t id;
    int voices, real, audible, share;
    bool paused;
    float level, duck;
    struct voice_totals totals;
    struct channel_snapshot channels[LIMIT_CHANNELS];
};

/* A voice's beats, and what is scheduled for it. */
struct music_snapshot {
    double tempo;
    int beats;
    int64_t beat;   /* This counts from the first beat of the sound, and is -1 before that. */
    int fade_count; /* This many fades are scheduled. */
    /* These are its start, its stop and the fade that was scheduled first. One with no serial is absent, and
     * `at_s` is on the mix clock. */
    struct cue_plan cues[FIRST_FADE_CUE + 1];
    double channel_fade_s; /* A scheduled fade of one of its channels begins then, or this is infinite. */
};

struct voice_snapshot {
    uint64_t world, id;
    enum voice_state state;
    /* This string literal says why the voice is silent or virtual. It is NULL if the voice is heard. */
    const char *why;
    bool positioned;
    int priority;
    int listener; /* This one hears the voice, or it is -1 if the screen has never been split. */
    float distance, loudness, speed;
    double offset_s;
    struct levels levels;
    float spread, width, lowpass_hz, highpass_hz;
    struct music_snapshot music;
    /* The first slot that it has no send left for, and the first that the mixer cannot play. -1 is none. */
    int dropped_slot, denied_slot;
    int send_count;
    struct sound_send sends[MAX_SOUND_SENDS]; /* These go to the effects that are on. */
    struct {
        uint64_t id;
        int32_t preset;
    } zones[MAX_SOUND_SENDS]; /* For a send to a room, this says whose reverb that is. */
};

/* `peak_of` must return the largest sample of a real voice near a place. */
void snapshot_of_world(const struct scene *scene, const struct world *world,
                       float (*peak_of)(const struct voice *voice, double place),
                       struct world_snapshot *snapshot);

/* Finds the levels that the world's `meter` asks for, in the block that starts now. */
void snapshot_of_levels(struct scene *scene, const struct world *world,
                        float (*peak_of)(const struct voice *voice, double place),
                        struct meter_levels *levels);

/* Lists the real voices, then the audible ones, then the rest. It covers the world with the id `only`, or all
 * worlds if that is 0. Returns the count, which is at most SNAPSHOT_VOICES. */
int snapshot_of_voices(const struct scene *scene, uint64_t only, struct voice_snapshot *voices);
