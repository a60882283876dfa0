/* A copy of what the operator may want to know of the scene. The audio thread fills it in. */
#pragma once

#include "daemon/scene/scene.h"

enum { SNAPSHOT_VOICES = 4096 };

struct channel_snapshot {
    int voices;
    float gain, duck;
    float level; /* the meter: how loud its voices are now, with those of the channels within it */
};

struct world_snapshot {
    uint64_t id;
    int voices, real, audible, share;
    bool paused;
    float level, duck;
    struct voice_totals totals;
    struct channel_snapshot channels[LIMIT_CHANNELS];
};

struct voice_snapshot {
    uint64_t world, id;
    enum voice_state state;
    const char *why; /* it is silent or virtual: a literal, or NULL */
    bool positioned;
    int priority;
    float distance, loudness, speed;
    double offset_s;
    struct levels levels;
};

/* `peak_of` gives the largest sample near where a real voice is. */
void snapshot_of_world(const struct scene *scene, const struct world *world,
                       float (*peak_of)(const struct voice *voice, double place),
                       struct world_snapshot *snapshot);

/* Lists real voices, then audible ones, then the rest; of one world, or of all when `only` is 0. Returns how
 * many, which is at most SNAPSHOT_VOICES. */
int snapshot_of_voices(const struct scene *scene, uint64_t only, struct voice_snapshot *voices);
