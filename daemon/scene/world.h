/* One client's listener, channels, reverb and voices. The loop thread makes and frees it; in between, only
 * the audio thread touches it. */
#pragma once

#include "daemon/scene/columns.h"
#include "protocol/wire/messages.h"

/* Voices that share a limit on instances. */
struct limit_group {
    int instances;
    enum steal_policy steal;
    double interval_s, last_start_s;
    int count;
    struct list members; /* oldest first */
};

struct duck {
    int channel, by; /* unused between clients */
    float gain, attack_s, release_s;
    float depth; /* 0 at rest, 1 when fully down */
};

struct channel {
    struct fade fades[CHANNEL_FADES], state;
    struct limit_group group; /* holds its own voices, and limits those of its whole family */
    /* With the channels that it is part of: */
    uint64_t ancestry;
    float gain, duck, pitch, lowpass;
};

struct ears {
    struct listener_args args;
    struct vec3 right, up, back;
};

struct voice_totals {
    uint64_t started, ended[END_REASON_COUNT];
};

/* The mixer's record of where the world's positioned voices send their reverb. */
struct sends {
    struct room *rooms[2];
    float weights[2];
    int current;
    uint64_t serial; /* of the reverb that the current room has */
    bool was_dry;    /* voices were sounding with the reverb off */
};

struct world {
    uint64_t id;
    bool wants_anchors;
    uint32_t ducks_others, ducked_by; /* one bit for each of the operator's rules */
    float volume, duck;               /* the operator's setting, and what those rules make of it now */

    struct ears listener;
    struct channel_tree tree;
    struct channel channels[LIMIT_CHANNELS];
    float channel_levels[LIMIT_CHANNELS]; /* gain times duck, close together for ranking */
    bool paused;
    double channels_fade_until_s, pitch_fades_until_s;
    struct duck ducks[LIMIT_DUCKS];
    int duck_count;
    bool ducks_changed;
    uint64_t sounding; /* the channels that have real voices, with those that they are part of */

    struct reverb_args reverb; /* every parameter is filled in, unless the preset is off */
    uint64_t reverb_serial;
    struct sends sends;

    struct columns columns;
    int count, real_count, audible_count, quota;
    int shaped_count;
    /* Voices to update: before the next ranking; in the next block; and in turn, as they are not heard. */
    struct list touched, watched, fading;
    struct list starting; /* voices that start in this block or the next, and have yet to be admitted */
    struct list real, fresh;
    int sweep_row, sweep_left; /* virtual voices have their speed looked at in turn */
    int64_t next_due, rank_after;
    int64_t busy_until; /* the frame by which it has paid for the commands that it has sent */
    bool channels_changed, levels_changed, rank_due, sounds_changed;
    bool restoring; /* a restored voice has just got its source */
    struct voice_totals totals;
    struct list link;
};

/* Loop thread. */
void world_init(struct world *world, uint64_t id);
void limit_group_init(struct limit_group *group);

static inline bool world_has_reverb(const struct world *world)
{
    return world->reverb.preset != PRESET_OFF;
}

/* The rest is for the scene's own files. */

void world_changed(struct world *world);
void world_touch_all(struct scene *scene, struct world *world);
/* Works out the channels, and updates the voices that need it. */
void world_prepare(struct scene *scene, struct world *world);
