/* The record of a world: one client's listeners, channels, effects and voices. The loop thread makes and
 * frees it. In between, only the audio thread touches it. */
#pragma once

#include "daemon/base/meter_ring.h"
#include "daemon/scene/records/columns.h"
#include "daemon/scene/records/listener.h"
#include "daemon/scene/records/zones.h"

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

struct channel_send {
    int effect;
    float wet;
};

/* The cut-offs and effects that apply to a channel's voices. channel_effects.h works them out. */
struct treatment {
    float lowpass_hz, highpass_hz, dry;
    float wet; /* This is the largest of the sends. */
    int send_count;
    struct channel_send sends[MAX_SOUND_SENDS];
    uint32_t dropped_effects; /* These did not fit in `sends`. */
};

struct channel {
    struct fade fades[CHANNEL_FADES];
    struct fade earlier_gain; /* This goes on until the fade of the gain starts, which may lie ahead. */
    struct fade state;        /* This is the gain that the mix state gives the channel. */
    /* The group's members are the channel's own voices, but its limit also covers the channels within it. */
    struct limit_group group;
    float trim;                       /* This is the operator's factor, with the mutes and solos (trims.h). */
    uint64_t ancestry;                /* This mask has the channel and all those that it is part of. */
    uint64_t family;                  /* This mask has the channel and all those within it. */
    int family_count;                 /* The groups of that family have this many members together. */
    float gain, duck, pitch, lowpass; /* Each of these is the product over that ancestry. */
    float progress;                   /* So is this, of fade_progress. */
    struct treatment treatment;       /* So is this. */
    int effect;                       /* This is the slot that the channel itself names, or -1. */
};

/* Returns the fade that a channel's own gain follows at a time. */
static inline const struct fade *channel_gain_fade(const struct channel *channel, double time_s)
{
    const struct fade *gain = &channel->fades[channel_fade_index(CHANNEL_gain)];
    return time_s < gain->start_s ? &channel->earlier_gain : gain;
}

/* What the operator has done to a world's channels. Each mask has one bit for each channel. */
struct trims {
    uint64_t trimmed, muted, soloed;
    float gains[LIMIT_CHANNELS]; /* Only those of the `trimmed` channels count. */
};

/* One of a world's effect slots, as it is heard. */
struct world_effect {
    /* An empty slot keeps its last effect here, because the voices still have to fade away from it. */
    struct effect effect;
    bool is_on;
    uint64_t serial; /* This counts the changes. */
    double change_s; /* The last change starts at this time. */
    struct fade gain;
};

/* How distance lowers a send depends on OpenAL Soft's version. sends.c has the formulas. */
enum send_law { SEND_LAW_1_19, SEND_LAW_1_24 };

/* Once the limits on instances have searched this many of a world's voices in one block, the oldest voice is
 * stolen instead of the quietest. */
enum { SEARCHED_A_BLOCK = 16384 };

struct voice_totals {
    uint64_t started, ended[END_REASON_COUNT];
};

/* What the worlds of one process or user share. The loop thread makes it, and frees it after all of them. */
struct scene_account {
    struct list link, worlds; /* The oldest world is first. */
    int64_t work;             /* Its worlds have done this much in this block. */
    int64_t busy_until;       /* The batches that it has sent use up its COST_A_BLOCK until this frame. */
    struct list finished;     /* These batches wait to go back to the loop thread. */
    struct list finished_link;
};

/* A world goes round these in order whenever it gets commands, usually within one block. Unless it is live,
 * its real voices play on exactly as they were, and it is not ranked. That is why all of a batch is heard
 * from the same block, however many blocks it took. batches.c makes the first two moves, and world_update.c
 * the third. */
enum world_phase {
    WORLD_LIVE,
    WORLD_IN_BATCH,  /* Some of a batch's commands have been run. */
    WORLD_PREPARING, /* All of them have, and the virtual voices are being updated. */
};

struct world {
    uint64_t id;
    uint64_t name_key; /* This is world_name_key of the client's name. A recording finds the world by it. */
    struct scene_account *account;
    struct list batches; /* These have yet to be run, or to be finished. */
    /* No two worlds in the scene have the same index, and it is below MAX_CONNECTIONS. The mixer finds its
     * own record of the world by it. */
    int index;
    enum world_phase phase;
    uint32_t ducks_others, ducked_by; /* These have one bit for each of the operator's ducking rules. */
    float volume;                     /* The operator sets this. */
    float duck;                       /* This is the gain that the operator's ducking rules apply now. */

    struct trims trims;
    struct meter_request meter;

    struct listeners listeners;
    struct zones *zones; /* This is NULL until the client defines its first zone. */
    struct channel_tree tree;
    struct channel channels[LIMIT_CHANNELS];
    float channel_levels[LIMIT_CHANNELS]; /* Each is gain times duck, in one array for the ranking. */
    uint64_t treating_channels;           /* These have been given an effect or a cut-off. */
    double channels_fade_until_s, pitch_fades_until_s;
    double resolved_s, swept_s; /* The channels' products, and the sweep, were last done at these times. */
    struct duck ducks[LIMIT_DUCKS];
    uint64_t sounding; /* This mask has the ancestry of every channel that has a real voice. */

    const enum send_law *send_law; /* This is the scene's. */
    uint64_t used_effects;         /* This has a bit for each of `effects` that has ever been on. */
    uint64_t changed_effects;      /* These of `next_effects` replace the `effects` once the world is live. */
    enum hrtf_mode hrtf_wish, next_hrtf_wish; /* The second replaces the first once the world is live. */
    uint64_t wish_serial; /* It orders the worlds' wishes, and is 0 until the client has made one. */

    struct columns columns;
    int duck_count; /* This many of `ducks` are in use. */
    int real_count, audible_count;
    int quota;    /* This is the world's share of the sources. */
    int shed_cap; /* Overload allows it only this many sources. 0 means that there is no such limit. */
    /* The mixer sets this after each block, to the seconds of processor time that it spent on this world.
     * Load shedding compares the worlds by it. */
    float render_cost_s;
    int effect_slots; /* The mixer sets this too, to the number of OpenAL's effect slots that it holds. */
    uint32_t denied_effects;   /* It also sets these, for which it had no such slot though they were fed. */
    uint32_t bypassed_effects; /* The channels' treatments allow for these being denied. */
    int effect_cap; /* Overload allows it only this many of those. 0 means that there is no such limit. */

    /* A voice's `work_link` is in at most one of these four lists. */
    struct list to_update; /* These are updated before the next ranking. */
    struct list update_next_block;
    struct list update_in_turn; /* These are fading but not heard, so they can take turns. */
    struct list starting;       /* These start in this block or the next, and have yet to be admitted. */

    struct world_cues cues;

    struct list real;
    struct list unranked; /* These are ready to start, and wait for their first ranking. */
    struct list denied; /* The ranking at `denied_at` gave these no source, but had no time to start them. */
    int64_t denied_at;
    struct list with_events;   /* These voices have events for the loop thread. */
    int search_left;           /* The limits on instances may look at this many more voices in this block. */
    int sweep_row, sweep_left; /* The sweep refreshes the speed of a few virtual voices in each block. */
    int64_t next_due;          /* No row is due for an update before this frame. */
    int64_t rank_after;        /* A large world is not measured again before this frame. */

    /* Each of these asks for one step of the next block to be done again. */
    bool ducks_changed, channels_changed, levels_changed, rank_due, sounds_changed;
    bool all_changed, sweep_due, scan_due;
    bool ranking_paid; /* Its turn has been charged for a ranking that is yet to be done. */
    bool restoring;    /* A voice that was restored after a restart has just got its source. */
    bool behind;       /* Its last turn ended with updates left to do. They go before any further batch. */
    bool is_silenced;  /* This is the scene's. */
    bool wants_anchors;
    bool paused;
    struct voice_totals totals;
    struct list link, account_link, turn_link, event_link;
    struct world_effect effects[WORLD_EFFECTS];
    struct effect next_effects[LIMIT_EFFECTS];
    struct fade effect_presence[LIMIT_EFFECTS]; /* Each goes from 0, for an empty slot, to 1. */
};

/* Loop thread. */
void scene_account_init(struct scene_account *account);
void world_init(struct world *world, uint64_t id, struct scene_account *account);
/* Returns a hash of the name, which is never 0. */
uint64_t world_name_key(const char *name);
void limit_group_init(struct limit_group *group);

/* Moves a channel's family into `parent`, or out of all channels if that is -1. */
void world_nest_channel(struct world *world, int number, int parent);

/* Counts an admitted voice against the limits of its clip and its channel. */
void world_count_instance(struct voice *voice);
/* From now on the voice neither counts against a limit nor waits to be admitted. It need not have been
 * counted. */
void world_uncount_instance(struct voice *voice);

/* Lets the voices and the mixer hear an effect at once. The world must be live. */
void world_set_effect(struct world *world, const struct effect *next, double now_s);
/* Lets the voices and the mixer hear the `changed_effects`. */
void world_publish_effects(struct world *world, double now_s);

/* A sound feeds each effect once, so the louder of two sends to it wins. One that does not fit takes the
 * place of a send to an emptied slot, or else is noted in the sound's `dropped_effects`. */
void world_add_send(const struct world *world, struct sound *sound, struct sound_send send);

static inline bool world_has_near_zones(const struct world *world)
{
    return world->zones && world->zones->near_count;
}

/* If not, its voices have no sources, and keep time whatever they have asked for. */
static inline bool world_takes_sources(const struct world *world)
{
    /* A game's lip sync must go on while the operator has muted it, and only real voices have a level. */
    return (world->volume > 0 || world->meter.channels || world->meter.voice_count) && !world->is_silenced;
}

static inline int world_wanted_sources(const struct world *world)
{
    int audible = world_takes_sources(world) ? world->audible_count : 0;
    return world->shed_cap && world->shed_cap < audible ? world->shed_cap : audible;
}

/* Returns whether work that has been begun is waiting for the world's next turn. */
static inline bool world_has_backlog(const struct world *world)
{
    return world->phase != WORLD_LIVE || world->behind || !list_is_empty(&world->denied);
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
