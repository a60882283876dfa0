/* The record of a world: one client's listener, channels, reverb and voices. The loop thread makes and frees
 * it. In between, only the audio thread touches it. */
#pragma once

#include "daemon/scene/columns.h"
#include "daemon/scene/listener.h"

/* The voices that share a limit on instances. */
struct limit_group {
    int instances;
    enum steal_policy steal;
    double interval_s, last_start_s;
    int count;
    struct list members; /* The oldest is first. */
};

/* A rule that lowers `channel` to `gain` while the channel `by` has a real voice. The operator's rules
 * between clients use neither number. */
struct duck {
    int channel, by;
    float gain, attack_s, release_s;
    float depth; /* This moves from 0, for no effect, to 1, for the full effect. */
};

struct channel {
    struct fade fades[CHANNEL_FADES];
    struct fade state; /* This is the gain that the mix state gives the channel. */
    /* The group's members are the channel's own voices, but its limit also covers the channels within it. */
    struct limit_group group;
    uint64_t ancestry;                /* This mask has the channel and all those that it is part of. */
    float gain, duck, pitch, lowpass; /* Each of these is the product over that ancestry. */
};

struct voice_totals {
    uint64_t started, ended[END_REASON_COUNT];
};

struct world {
    uint64_t id;
    /* No two worlds in the scene have the same index, and it is below MAX_CONNECTIONS. The mixer finds its
     * own record of the world by it. */
    int index;
    bool wants_anchors;
    uint32_t ducks_others, ducked_by; /* These have one bit for each of the operator's ducking rules. */
    float volume;                     /* The operator sets this. */
    float duck;                       /* This is the gain that the operator's ducking rules apply now. */

    struct listener_frame listener;
    struct channel_tree tree;
    struct channel channels[LIMIT_CHANNELS];
    float channel_levels[LIMIT_CHANNELS]; /* Each is gain times duck, in one array for the ranking. */
    bool paused;
    double channels_fade_until_s, pitch_fades_until_s;
    struct duck ducks[LIMIT_DUCKS];
    int duck_count;
    uint64_t sounding; /* This mask has the ancestry of every channel that has a real voice. */

    struct reverb_args reverb; /* Every parameter is filled in, unless the preset is off. */
    uint64_t reverb_serial;    /* This counts the changes to the reverb. */

    struct columns columns;
    int real_count, audible_count;
    int quota; /* This is the world's share of the sources. */
    /* The mixer sets this after each block, to the seconds of processor time that it spent on this world.
     * Load shedding compares the worlds by it. */
    float render_cost_s;

    /* A voice's `work_link` is in at most one of these four lists. */
    struct list to_update; /* These are updated before the next ranking. */
    struct list update_next_block;
    struct list update_in_turn; /* These are fading but not heard, so they can take turns. */
    struct list starting;       /* These start in this block or the next, and have yet to be admitted. */

    struct list real;
    struct list unranked;      /* These are ready to start, and wait for their first ranking. */
    int sweep_row, sweep_left; /* The sweep refreshes the speed of a few virtual voices in each block. */
    int64_t next_due;          /* No row is due for an update before this frame. */
    int64_t rank_after;        /* A large world is not measured again before this frame. */
    int64_t busy_until;        /* The commands that the client has sent use up its budget until this frame. */

    /* Each of these asks for one step of the next block to be done again. */
    bool ducks_changed, channels_changed, levels_changed, rank_due, sounds_changed;
    bool restoring; /* A voice that was restored after a restart has just got its source. */
    struct voice_totals totals;
    struct list link;
};

/* Loop thread. */
void world_init(struct world *world, uint64_t id);
void limit_group_init(struct limit_group *group);

/* Counts an admitted voice against the limits of its clip and its channel. */
void world_count_instance(struct voice *voice);
/* From now on the voice neither counts against a limit nor waits to be admitted. It need not have been
 * counted. */
void world_uncount_instance(struct voice *voice);

static inline bool world_has_reverb(const struct world *world)
{
    return world->reverb.preset != PRESET_OFF;
}

/* Asks for voice_update before the next ranking. */
static inline void world_queue_update(struct voice *voice)
{
    list_append(&voice->world->to_update, &voice->work_link);
}

/* Asks for the loudness of every voice to be measured again. */
static inline void world_mark_levels_changed(struct world *world)
{
    world->levels_changed = true;
}
